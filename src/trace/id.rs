//! The identifiers in a trace, each its own type so that one cannot stand in for another.

use std::{fmt, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

macro_rules! identifier {
    ($(#[$doc:meta])* $name:ident($number:ty)) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        pub struct $name(pub $number);

        impl $name {
            /// Stands for "none" or "unknown".
            pub const NONE: Self = Self(0);
        }

        /// The last eight hexadecimal digits, which are enough to tell ids apart by eye.
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:08x}", self.0 as u32)
            }
        }
    };
}

identifier! {
    /// A task within one life of the process. A replay reuses the ids of its plan.
    TaskId(i64)
}
identifier! {
    /// A [`Name`](super::Name) within one life of the process.
    NameId(i64)
}
identifier! {
    /// An intercepted call. It comes from the original DEX, so it survives a rebuild.
    SiteId(i32)
}

/// A SHA-256 hash, which names an app, a build or an attachment by its content.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    /// Hashes `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Hashes a stream without holding it in memory.
    pub fn of_stream(mut stream: impl io::Read) -> io::Result<Self> {
        let mut hasher = Sha256::new();
        let mut buffer = vec![0; 1 << 16];
        loop {
            match stream.read(&mut buffer)? {
                0 => return Ok(Self(hasher.finalize().into())),
                read => hasher.update(&buffer[..read]),
            }
        }
    }

    /// Hashes a list, so that neither its order nor the borders of its items are lost.
    pub fn of_all(digests: impl IntoIterator<Item = Digest>) -> Self {
        Self::of(&digests.into_iter().flat_map(|d| d.0).collect::<Vec<_>>())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}
