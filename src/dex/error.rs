//! What can go wrong with a DEX file.

/// The result of reading, editing or writing DEX.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a DEX file could not be read, edited or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The magic number is missing.
    #[error("not a DEX file: it does not start with \"dex\\n\"")]
    NotDex,
    /// The version is not one of 035 and 037 to 040.
    #[error(
        "DEX version {0:03} is not supported, only 035 and 037 to 040; \
         build the app with a minSdk of 35 or lower and without DEX containers"
    )]
    Version(u16),
    /// The file is shorter than its header says.
    #[error("the DEX file is truncated: {actual} of {expected} bytes\n  help: get a fresh copy")]
    Truncated {
        /// The size in the header.
        expected: usize,
        /// The size of the file.
        actual: usize,
    },
    /// The file breaks a rule of the format.
    #[error("the DEX file is corrupt: {0}\n  help: get a fresh copy")]
    Corrupt(&'static str),
    /// A method signature given to the editor is malformed.
    #[error("`{0}` is not a method signature such as `(ILjava/lang/String;)V`")]
    Signature(String),
    /// An edit asks for something that the format cannot express.
    #[error("the edited code cannot be encoded: {0}")]
    Unencodable(String),
    /// One class alone passes the format's limits, so spilling cannot help.
    #[error("{0} alone refers to more ids than one DEX file holds; split the class")]
    ClassTooLarge(String),
}

/// Fails with [`Error::Corrupt`] unless `holds`.
#[inline]
pub(super) fn ensure(holds: bool, otherwise: &'static str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::Corrupt(otherwise))
    }
}
