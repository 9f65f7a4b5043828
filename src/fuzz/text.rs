//! Chooses what to type: mostly what the field asks for, since that gets past validation, and
//! otherwise the app's own constants and the texts that break parsers.

use fastrand::Rng;

use super::constants::Constants;
use crate::session::Node;

/// The parts of Android's `InputType`.
const CLASS: u32 = 0xf;
const VARIATION: u32 = 0xff0;

const NUMBERS: &[&str] = &["1", "2", "5", "10", "42", "100", "8080"];
const ODD_NUMBERS: &[&str] = &[
    "",
    "0",
    "-1",
    "0.5",
    ".",
    "2147483648",
    "99999999999999999999",
];
const WORDS: &[&str] = &["hello", "Buy milk", "test", "a", "Note 2", "42"];
const EMAILS: &[&str] = &["ada@example.com", "a.b+c@mail.example.org"];
const URLS: &[&str] = &["https://example.invalid/a", "http://example.invalid:8080"];
const HOSTS: &[&str] = &["example.invalid", "ada@example.invalid:22"];
const PASSWORDS: &[&str] = &["Passw0rd!x"];
const PHONES: &[&str] = &["5550100", "+12025550100"];
const DATES: &[&str] = &["2024-02-29", "12/31/1999", "23:59"];
const ODD: &[&str] = &[
    "",
    " ",
    "-1",
    "0",
    "it's \"ok\"; --",
    "%s %d %",
    "../a/b\\c",
    "(*[",
    "<b>&amp;",
    "Zoë 日本語 \u{5e9}\u{5dc}",
    "\u{1f600}",
    "two\nlines",
];

/// What a field's id, hint or description may say that it is for.
const PURPOSES: [(&str, &[&str]); 7] = [
    ("mail", EMAILS),
    ("pass", PASSWORDS),
    ("url uri link website", URLS),
    ("host server domain", HOSTS),
    ("phone mobile", PHONES),
    ("date birth", DATES),
    ("port amount number count price size zip quantity", NUMBERS),
];

fn suiting(field: &Node) -> &'static [&'static str] {
    match (field.input_type & CLASS, field.input_type & VARIATION) {
        (2, _) => return NUMBERS,
        (3, _) => return PHONES,
        (4, _) => return DATES,
        (1, 0x10) => return URLS,
        (1, 0x20 | 0xd0) => return EMAILS,
        (1, 0x80 | 0x90 | 0xe0) => return PASSWORDS,
        _ => {}
    }
    let id = field.id.as_deref().and_then(|id| id.rsplit('/').next());
    let clues = [id, field.hint.as_deref(), field.description.as_deref()];
    let clues = Vec::from_iter(clues.into_iter().flatten())
        .join(" ")
        .to_lowercase();
    let mut purposes = PURPOSES.iter();
    let found = purposes.find(|(words, _)| words.split(' ').any(|word| clues.contains(word)));
    found.map_or(WORDS, |(_, texts)| texts)
}

/// A text that the field should accept.
pub(super) fn valid(random: &mut Rng, field: &Node) -> String {
    one_of(random, suiting(field))
}

fn one_of(random: &mut Rng, texts: &[&str]) -> String {
    texts[random.usize(..texts.len())].to_owned()
}

/// Any text for a field of the activity whose outermost class is `class`.
pub(super) fn any(random: &mut Rng, field: &Node, class: &str, constants: &Constants) -> String {
    let near = constants.by_class.get(class);
    let constant = match random.u8(..20) {
        0..5 => near.and_then(|held| random.choice(&held.compared)),
        5..7 => random.choice(&constants.compared),
        7 => near.and_then(|held| random.choice(&held.strings)),
        8..12 if field.input_type & CLASS == 2 => return one_of(random, ODD_NUMBERS),
        8..12 => return one_of(random, ODD),
        12 if random.u8(..4) == 0 => return "long ".repeat(30),
        _ => None,
    };
    constant.cloned().unwrap_or_else(|| valid(random, field))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_known_by_its_input_type_and_else_by_its_words() {
        let field = |input_type, id: &str| Node {
            input_type,
            id: Some(id.into()),
            ..Node::default()
        };
        assert_eq!(suiting(&field(0x21, "a:id/port")), EMAILS);
        assert_eq!(suiting(&field(0x2002, "a:id/title")), NUMBERS);
        assert_eq!(suiting(&field(1, "a:id/serverName")), HOSTS);
        assert_eq!(suiting(&field(1, "com.mail:id/title")), WORDS);
    }
}
