//! What takes each secret's place, and how a secret is recognised in its encodings.
//!
//! A disguise is as long as its secret in every encoding, so that lengths, offsets and the sizes
//! of reads all stay true.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use regex::bytes::Regex;

use super::Origin;

/// A text that was cut short is recognised by this much of a secret's beginning.
const PREFIX: usize = 16;
/// How many layers of base64 are looked through.
const LAYERS: usize = 2;

/// Pairs of a secret in one encoding and its disguise in the same.
pub(super) struct Disguises {
    pairs: Vec<(Vec<u8>, Vec<u8>)>,
    beginnings: Option<AhoCorasick>,
}

/// The one character that stands for all of its class. It is escaped where they mostly are.
pub(super) fn same_class(character: char) -> char {
    match character {
        'a'..='z' => 'x',
        'A'..='Z' => 'X',
        '0'..='9' => '9',
        '-' | '_' | '.' | '*' => '-',
        '!'..='~' => '!',
        '\0'..='\x7f' => character,
        '\u{80}'..='\u{7ff}' => 'é',
        '\u{800}'..='\u{ffff}' => '€',
        _ => '😀',
    }
}

/// New letters and digits, with the punctuation that gives a token its structure. Hex stays hex.
fn shuffled(secret: &[u8]) -> Vec<u8> {
    if str::from_utf8(secret).is_err() {
        return secret.iter().map(|_| fastrand::u8(..)).collect();
    }
    let is_hex = secret
        .iter()
        .all(|it| it.is_ascii_hexdigit() || *it == b'-');
    let letters = if is_hex { 6 } else { 26 };
    let other = |character| match character {
        'a'..='z' => char::from(b'a' + fastrand::u8(..letters)),
        'A'..='Z' => char::from(b'A' + fastrand::u8(..letters)),
        '0'..='9' => fastrand::digit(10),
        '\0'..='\x7f' => character,
        _ => same_class(character),
    };
    String::from_utf8_lossy(secret)
        .chars()
        .map(other)
        .collect::<String>()
        .into_bytes()
}

fn encodings(bytes: &[u8]) -> Vec<Vec<u8>> {
    let percent = |space: &str| -> String {
        let each = bytes.iter().map(|&byte| match byte {
            b' ' => space.into(),
            _ if byte.is_ascii_alphanumeric() || b"-_.*".contains(&byte) => {
                char::from(byte).to_string()
            }
            _ => format!("%{byte:02X}"),
        });
        each.collect()
    };
    let mut all = vec![bytes.to_vec()];
    all.extend(
        [
            hex::encode(bytes),
            hex::encode_upper(bytes),
            percent("+"),
            percent("%20"),
        ]
        .map(String::into_bytes),
    );
    if let Ok(text) = str::from_utf8(bytes) {
        let json = text.replace('\\', r"\\").replace('"', "\\\"");
        let xml = text
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;");
        all.extend([json.replace('/', r"\/"), json, xml].map(String::into_bytes));
        all.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
    }
    all
}

impl Disguises {
    pub fn stars(secrets: &BTreeMap<Vec<u8>, Origin>) -> Self {
        let encoded = secrets.keys().flat_map(|it| encodings(it));
        Self::new(
            encoded
                .map(|it| (vec![b'*'; it.len()], it))
                .map(|(stars, it)| (it, stars))
                .collect(),
        )
    }

    pub fn surrogates(secrets: &BTreeMap<Vec<u8>, Origin>) -> Self {
        let mut shortest_first: Vec<_> = secrets.iter().collect();
        shortest_first.sort_by_key(|(secret, _)| secret.len());
        let mut chosen: Vec<(&[u8], Vec<u8>)> = Vec::new();
        for (secret, origin) in shortest_first {
            let mut surrogate = match origin {
                Origin::Password => String::from_utf8_lossy(secret)
                    .chars()
                    .map(same_class)
                    .collect::<String>()
                    .into_bytes(),
                _ => shuffled(secret),
            };
            // The app may build one secret out of another, and will then use that one's surrogate.
            for (part, disguise) in chosen.iter().filter(|_| *origin != Origin::Password) {
                for at in memchr::memmem::find_iter(secret, part) {
                    surrogate[at..at + part.len()].copy_from_slice(disguise);
                }
            }
            chosen.push((secret, surrogate));
        }
        let pairs = chosen
            .iter()
            .flat_map(|(secret, it)| encodings(secret).into_iter().zip(encodings(it)));
        let fitted = pairs.map(|(secret, mut surrogate)| {
            // Where an escape makes the two differ in length, hiding the secret comes first.
            surrogate.resize(secret.len(), b'x');
            (secret, surrogate)
        });
        Self::new(fitted.collect())
    }

    fn new(mut pairs: Vec<(Vec<u8>, Vec<u8>)>) -> Self {
        pairs.retain(|(secret, disguise)| secret != disguise);
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        pairs.dedup_by(|a, b| a.0 == b.0);
        let beginnings = pairs
            .iter()
            .map(|(secret, _)| &secret[..secret.len().min(PREFIX)]);
        // It is too large to build only at billions of states.
        Self {
            beginnings: AhoCorasick::new(beginnings).ok(),
            pairs,
        }
    }

    /// `bytes` with every secret disguised, or `None` if it holds none.
    pub fn apply(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        (!self.pairs.is_empty()).then(|| self.through(bytes, LAYERS))?
    }

    fn through(&self, bytes: &[u8], layers: usize) -> Option<Vec<u8>> {
        static BASE64: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)[\w+/-]{6,}(?:(?:\r?\n|&#10;|\\n)[\w+/-]+)*")
                .expect("a valid pattern")
        });
        let mut changed = self.plainly(bytes);
        for run in BASE64.find_iter(bytes).filter(|_| layers > 0) {
            let places = digits(run.as_bytes(), run.start());
            // The run may begin with a word that is no part of the encoding.
            for places in (0..4).map(|skipped| &places[skipped..]) {
                let current = changed.as_deref().unwrap_or(bytes);
                let text: Vec<u8> = places.iter().map(|&at| current[at]).collect();
                if let Some(text) = self.within_base64(&text, layers - 1) {
                    let all = changed.get_or_insert_with(|| bytes.to_vec());
                    places
                        .iter()
                        .zip(text)
                        .for_each(|(&at, digit)| all[at] = digit);
                }
            }
        }
        changed
    }

    fn within_base64(&self, text: &[u8], layers: usize) -> Option<Vec<u8>> {
        let swap = |text: &[u8], [a, b, c, d]: [u8; 4]| -> Vec<u8> {
            text.iter()
                .map(|&it| {
                    if it == a {
                        b
                    } else if it == c {
                        d
                    } else {
                        it
                    }
                })
                .collect()
        };
        // Zeros complete the last group, whatever follows the encoding.
        let mut standard = swap(text, *b"-+_/");
        standard.resize(text.len().next_multiple_of(4), b'A');
        let plain = self.through(&BASE64_STANDARD_NO_PAD.decode(standard).ok()?, layers)?;
        let encoded = &BASE64_STANDARD_NO_PAD.encode(plain).into_bytes()[..text.len()];
        let is_url_safe = text.iter().any(|it| b"-_".contains(it));
        Some(if is_url_safe {
            swap(encoded, *b"+-/_")
        } else {
            encoded.to_vec()
        })
    }

    fn plainly(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut found: Vec<_> = (self.beginnings.as_ref()?.find_overlapping_iter(bytes))
            .map(|it| {
                let (secret, disguise) = &self.pairs[it.pattern()];
                let shared = secret
                    .iter()
                    .zip(&bytes[it.start()..])
                    .take_while(|(a, b)| a == b);
                (it.start(), &disguise[..shared.count()])
            })
            .collect();
        // Where two overlap, the longer is written last.
        found.sort_by_key(|(_, disguise)| disguise.len());
        let mut changed = (!found.is_empty()).then(|| bytes.to_vec())?;
        for (at, disguise) in found {
            changed[at..at + disguise.len()].copy_from_slice(disguise);
        }
        (changed != bytes).then_some(changed)
    }
}

/// The positions of a run's digits, without the line ends that wrap it.
fn digits(run: &[u8], start: usize) -> Vec<usize> {
    let mut places = Vec::with_capacity(run.len());
    let mut at = 0;
    while at < run.len() {
        at += match run[at] {
            b'&' => 5,
            b'\\' => 2,
            b'\r' | b'\n' => 1,
            _ => {
                places.push(start + at);
                1
            }
        };
    }
    places
}
