//! Cuts a spec into words and punctuation, dropping comments and white space.

use std::sync::Arc;

use super::{Error, Position, Source};

#[derive(Debug, Clone)]
pub(super) struct Token<'a> {
    /// A word, `...` or one punctuation mark. Empty at the end of the file.
    pub text: &'a str,
    pub at: Position,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_in_word)
    }

    /// The token as a message quotes it.
    pub fn quoted(&self) -> String {
        match self.text {
            "" => "the end of the file".into(),
            text => format!("`{}`", text.escape_debug()),
        }
    }
}

/// Kotlin puts `-` in the names of methods that take value classes, and macOS writes an accent
/// apart from its letter.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '-' | '\u{300}'..='\u{36f}')
}

/// The tokens of a spec. The last is always the empty one.
pub(super) fn tokens(source: &Source) -> Result<Vec<Token<'_>>, Error> {
    let mut at = Position {
        file: Arc::from(&*source.name),
        line: 1,
        column: 1,
    };
    let mut tokens = Vec::new();
    let mut rest = &*source.text;
    while let Some(first) = rest.chars().next() {
        let (length, is_token) = if first == '#' || rest.starts_with("//") {
            (rest.find(['\n', '\r']).unwrap_or(rest.len()), false)
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let unclosed = || at.error("this comment never ends", "close it with `*/`");
            (comment.find("*/").ok_or_else(unclosed)? + 4, false)
        } else if is_in_word(first) {
            (rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()), true)
        } else if rest.starts_with("...") {
            (3, true)
        } else {
            let is_blank = first.is_whitespace() || matches!(first, '\u{feff}' | '\u{200b}');
            (first.len_utf8(), !is_blank)
        };
        let text = &rest[..length];
        if is_token {
            let at = at.clone();
            tokens.push(Token { text, at });
        }
        for (index, c) in text.char_indices() {
            if c == '\n' || c == '\r' && !rest[index..].starts_with("\r\n") {
                (at.line, at.column) = (at.line + 1, 1);
            } else if c != '\u{feff}' {
                at.column += 1;
            }
        }
        rest = &rest[length..];
    }
    tokens.push(Token { text: "", at });
    Ok(tokens)
}
