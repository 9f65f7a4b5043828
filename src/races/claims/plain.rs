//! Our own format, for any detector: a field and two methods on each line.

use std::sync::LazyLock;

use regex::Regex;

use super::{Claim, Parsed, Side, member, qualified};

/// A name of Soot's, or any other with its parameters and what follows them.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<[^\s:]+: [^(>]*(<\w+>)?(\([^)]*\))?>|[^\s,"(]+(\([^)]*\)[^\s,"]*)?"#)
        .expect("a valid pattern")
});
static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[\w$-]+(\.[\w$<>-]+)+$").expect("a valid pattern"));

pub(super) fn parse(text: &str) -> Parsed {
    let mut claims = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        let words = WORD.find_iter(text).map(|word| word.as_str());
        let names: Vec<_> = words
            .take_while(|word| !word.starts_with('#'))
            .map(member)
            .collect();
        match &names[..] {
            [] => {}
            [field, first, second] if names.iter().all(|name| NAME.is_match(name)) => {
                let (class, field) = qualified(field);
                let sides = [first, second].map(|method| Side::in_method(method, None));
                claims.push((
                    line,
                    Claim {
                        class,
                        field,
                        sides,
                        ..Claim::default()
                    },
                ));
            }
            _ if claims.is_empty() => {
                return Err((line, "this is no race report that Reprise knows".into()));
            }
            _ => {
                return Err((
                    line,
                    "expected a field and two methods, each with its class".into(),
                ));
            }
        }
    }
    Ok(claims)
}
