//! Builds a signed APK from entries of another and from new content.
//!
//! Entries go to disk as they are added, so memory does not grow with the app's assets, and the
//! untouched ones can be copied while the DEX files are still being rewritten.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use libdeflater::{CompressionLvl, Compressor};
use sha2::{Digest, Sha256};
use tempfile::TempPath;

use super::writer::{Header, Writer};
use super::{Apk, Error, Key, Result, jar_signature};

/// The first API level that reads v2 signatures.
const V2_API: u32 = 24;

/// New content, compressed and digested. That is the slow part, and any thread can do it.
#[derive(Debug)]
pub struct Packed {
    header: Header,
    bytes: Vec<u8>,
    digest: [u8; 32],
}

impl Packed {
    /// Content that is stored as it is, aligned so that Android can map it.
    pub fn stored(content: Vec<u8>) -> Self {
        Self {
            header: Header {
                deflated: false,
                crc: crc32fast::hash(&content),
                size: content.len() as u64,
                stored_size: content.len() as u64,
            },
            digest: Sha256::digest(&content).into(),
            bytes: content,
        }
    }

    /// Content that is compressed, for speed rather than size.
    pub fn deflated(content: Vec<u8>) -> Self {
        let mut packed = Self::stored(content);
        let mut compressor = Compressor::new(CompressionLvl::new(1).unwrap_or_default());
        let mut bytes = vec![0; packed.bytes.len()];
        // Content that does not shrink stays stored.
        if let Ok(size) = compressor.deflate_compress(&packed.bytes, &mut bytes) {
            bytes.truncate(size);
            packed.bytes = bytes;
            packed.header.deflated = true;
            packed.header.stored_size = size as u64;
        }
        packed
    }
}

/// An APK being written beside its destination. Dropping it leaves nothing behind.
pub struct Rewrite {
    destination: PathBuf,
    temporary: TempPath,
    writer: Writer<File>,
    /// Each entry's digest, if the APK needs a v1 signature.
    digests: Option<Vec<(String, [u8; 32])>>,
}

impl Rewrite {
    /// Starts an APK that must install on devices from API level `min_sdk`.
    pub fn create(destination: &Path, min_sdk: u32) -> Result<Self> {
        let (file, temporary) = Self::file_beside(destination)?;
        Ok(Self {
            destination: destination.to_owned(),
            temporary,
            writer: Writer::new(file),
            digests: (min_sdk < V2_API).then(Vec::new),
        })
    }

    /// A temporary file that can be renamed to `destination`, with ordinary permissions.
    pub fn file_beside(destination: &Path) -> Result<(File, TempPath)> {
        let folder = destination.parent().unwrap_or(Path::new(""));
        let mut builder = tempfile::Builder::new();
        let file = builder
            .prefix(".reprise")
            .make_in(folder, |it| File::create_new(it));
        Ok(file.map_err(Error::write(destination))?.into_parts())
    }

    /// Copies the entry `name` of `apk` as `new_name`, without recompressing it. Entries of the
    /// old signature are left out.
    pub fn copy(&mut self, apk: &Apk, name: &str, new_name: &str) -> Result<()> {
        if jar_signature::is_signature(name) {
            return Ok(());
        }
        let (archive, entry) = (&apk.archive, apk.entry(name)?);
        if let Some(digests) = &mut self.digests {
            let mut hasher = Sha256::new();
            archive.stream(entry, |bytes| {
                hasher.update(bytes);
                Ok(())
            })?;
            digests.push((new_name.to_owned(), hasher.finalize().into()));
        }
        let header = Header {
            deflated: entry.deflated,
            crc: entry.crc,
            size: entry.size,
            stored_size: entry.stored_size,
        };
        let failed = || Error::write(&self.destination);
        self.writer.start(new_name, header).map_err(failed())?;
        let mut raw = archive.raw(entry);
        let mut left = entry.stored_size;
        let mut buffer = vec![0; left.min(1 << 17) as usize];
        while left > 0 {
            let part = &mut buffer[..left.min(1 << 17) as usize];
            raw.read_exact(part)
                .map_err(|e| archive.damaged(entry, e))?;
            self.writer.write_all(part).map_err(failed())?;
            left -= part.len() as u64;
        }
        Ok(())
    }

    /// Adds a new entry.
    pub fn add(&mut self, name: &str, content: &Packed) -> Result<()> {
        if let Some(digests) = &mut self.digests {
            digests.push((name.to_owned(), content.digest));
        }
        let started = self.writer.start(name, content.header);
        started
            .and_then(|()| self.writer.write_all(&content.bytes))
            .map_err(Error::write(&self.destination))
    }

    /// Signs the APK. The caller persists the file once every split is ready.
    pub fn sign(mut self, key: &Key) -> Result<TempPath> {
        if let Some(digests) = self.digests.take() {
            for (name, content) in jar_signature::entries(&digests, key)? {
                self.add(name, &Packed::deflated(content))?;
            }
        }
        let failed = || Error::write(&self.destination);
        let (unsigned, digest) = self.writer.close().map_err(failed())?;
        unsigned.finish(&digest.sign(key)?).map_err(failed())?;
        Ok(self.temporary)
    }
}
