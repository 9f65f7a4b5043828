//! The per-user key with which a trace that saw a credential is encrypted.
//!
//! File permissions do not follow a trace into a bug tracker or a CI artifact; this does.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{AeadInOut, KeyInit};

const FILE: &str = "trace.key";
const NONCE: usize = 12;
const TAG: usize = 16;

/// Seals and opens the chunks of a trace.
pub struct Seal(Aes256Gcm);

impl Seal {
    /// `$REPRISE_CONFIG`, or `reprise` in the system's configuration folder for this user.
    pub(super) fn folder() -> io::Result<PathBuf> {
        let chosen = std::env::var_os("REPRISE_CONFIG").filter(|folder| !folder.is_empty());
        let folder = chosen
            .map(PathBuf::from)
            .or_else(|| Some(dirs::config_dir()?.join("reprise")));
        folder.ok_or_else(|| io::Error::other("there is no folder for the key; set REPRISE_CONFIG"))
    }

    /// The key in `folder`, made on first use.
    pub fn kept_in(folder: &Path) -> io::Result<Self> {
        let path = folder.join(FILE);
        if !path.exists() {
            let mut key = [0; 32];
            getrandom::fill(&mut key).map_err(io::Error::other)?;
            crate::output::create_once(&path, &key).map_err(|cause| about(&path, cause))?;
        }
        Self::found_in(folder)
    }

    pub(super) fn found_in(folder: &Path) -> io::Result<Self> {
        let path = folder.join(FILE);
        let key = fs::read(&path).map_err(|cause| about(&path, cause))?;
        let cipher = Aes256Gcm::new_from_slice(&key);
        cipher
            .map(Self)
            .map_err(|_| about(&path, io::Error::other("it is not 32 bytes long")))
    }

    /// `place` binds the result to its position in the file.
    pub(super) fn close(&self, plain: &[u8], place: u64) -> io::Result<Vec<u8>> {
        let mut nonce = [0; NONCE];
        getrandom::fill(&mut nonce).map_err(io::Error::other)?;
        let (mut text, place) = (plain.to_vec(), place.to_le_bytes());
        let tag = self
            .0
            .encrypt_inout_detached(&nonce.into(), &place, text.as_mut_slice().into());
        let tag = tag.map_err(|_| io::Error::other("a chunk is too large to seal"))?;
        Ok([&nonce[..], &tag[..], &text].concat())
    }

    /// `None` if it was sealed with another key, or changed since.
    pub(super) fn open(&self, sealed: &[u8], place: u64) -> Option<Vec<u8>> {
        let (&nonce, rest) = sealed.split_first_chunk::<NONCE>()?;
        let (&tag, text) = rest.split_first_chunk::<TAG>()?;
        let (mut text, place) = (text.to_vec(), place.to_le_bytes());
        let opened = self.0.decrypt_inout_detached(
            &nonce.into(),
            &place,
            text.as_mut_slice().into(),
            &tag.into(),
        );
        opened.ok().map(|()| text)
    }
}

fn about(path: &Path, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("the key {}: {cause}", path.display()))
}
