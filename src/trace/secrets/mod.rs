//! The credentials that a trace saw: finding them, masking them, and putting surrogates in their place.
//!
//! A secret is recognised in one place, such as a header, and then looked for everywhere, in every
//! encoding that needs no key.

mod disguise;
mod find;
pub(crate) mod http;
mod keystrokes;
mod rewrite;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashSet;

use self::disguise::Disguises;
use super::{SiteId, Trace};

/// The runtime's own site for what passes over sockets and HTTP connections.
pub const TRAFFIC: SiteId = SiteId(1);
/// The runtime's own site for its other questions to the outside: files, providers, the Keystore.
pub const ANSWERS: SiteId = SiteId(2);

/// A shorter secret would be found everywhere. It is hidden only where it was typed.
const SHORTEST: usize = 4;
/// This much of a secret is masked wherever it shows.
const FRAGMENT: usize = 8;

/// Where a secret was recognised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// Typed into a password field.
    Password,
    /// In an authorisation header.
    Header,
    /// In a cookie.
    Cookie,
    /// In a field of JSON, a form or preferences, whose name says so.
    Field,
    /// Encrypted or decrypted with a key from the Keystore.
    Keystore,
    /// Returned by a call in the Credential channel.
    Account,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Password => "typed password",
            Self::Header => "authorisation header",
            Self::Cookie => "cookie",
            Self::Field => "token",
            Self::Keystore => "Keystore value",
            Self::Account => "account credential",
        })
    }
}

/// The secrets of one trace.
#[derive(Clone, Default)]
pub struct Secrets {
    found: BTreeMap<Vec<u8>, Origin>,
    /// Also true for a credential that is too short to look for.
    has_seen_any: bool,
}

impl Secrets {
    /// Finds them.
    pub fn of(trace: &Trace) -> Self {
        let mut secrets = Self::default();
        find::in_trace(trace, &mut secrets);
        secrets
    }

    fn add(&mut self, secret: &[u8], origin: Origin) {
        self.has_seen_any = true;
        if secret.len() >= SHORTEST {
            let known = self.found.entry(secret.to_vec()).or_insert(origin);
            *known = origin.min(*known);
        }
    }

    /// Whether the trace saw no credential.
    pub fn is_empty(&self) -> bool {
        !self.has_seen_any
    }

    /// How many there are of each origin.
    pub fn counts(&self) -> BTreeMap<Origin, usize> {
        let mut counts = BTreeMap::new();
        self.found
            .values()
            .for_each(|origin| *counts.entry(*origin).or_default() += 1);
        counts
    }

    /// Forgets those that were not typed and are part of `public`. Returns how many.
    pub fn forget_within(&mut self, public: &[u8]) -> usize {
        let before = self.found.len();
        self.found.retain(|secret, origin| {
            *origin == Origin::Password || memchr::memmem::find(public, secret).is_none()
        });
        before - self.found.len()
    }

    /// `text` with a star for each character of a secret, or of a piece of one.
    pub fn mask_text(&self, text: &str) -> String {
        let sizes: FxHashSet<usize> = self.found.keys().map(|it| it.len().min(FRAGMENT)).collect();
        let pieces = self
            .found
            .keys()
            .flat_map(|it| it.windows(it.len().min(FRAGMENT)));
        let pieces: FxHashSet<&[u8]> = pieces.collect();
        let mut hidden = vec![false; text.len()];
        for size in sizes {
            for (at, window) in text.as_bytes().windows(size).enumerate() {
                if pieces.contains(window) {
                    hidden[at..at + size].fill(true);
                }
            }
        }
        text.char_indices()
            .map(|(at, it)| if hidden[at] { '*' } else { it })
            .collect()
    }

    /// Puts stars in place of the secrets in `trace`, for a report. It can no longer be replayed.
    pub fn mask(&self, trace: &mut Trace) {
        if !self.is_empty() {
            keystrokes::replace(trace, |_| '*');
            rewrite::everywhere(trace, &Disguises::stars(&self.found));
        }
    }

    /// Puts a surrogate of the same shape in place of each secret in `trace`.
    pub fn replace(&self, trace: &mut Trace) {
        keystrokes::replace(trace, disguise::same_class);
        rewrite::everywhere(trace, &Disguises::surrogates(&self.found));
    }

    /// Whether any of them can still be read from `trace`.
    pub fn occur_in(&self, trace: &Trace) -> bool {
        let disguises = Disguises::surrogates(&self.found);
        let mut copy = trace.clone();
        self.replace(&mut copy);
        copy != *trace
            || trace
                .attachments
                .values()
                .any(|it| disguises.apply(it).is_some())
    }
}

/// The content codings in `trace` that cannot be decoded, so that a secret could hide in them.
pub fn opaque_codings(trace: &Trace) -> Vec<String> {
    let messages = trace
        .lives
        .iter()
        .flat_map(|life| http::messages(&life.records));
    let mut codings: Vec<_> = messages
        .filter_map(|it| http::opaque_coding(&it.bytes))
        .collect();
    codings.sort();
    codings.dedup();
    codings
}
