//! The v2 signature: a block before the ZIP directory that covers every byte of the file.

use sha2::{Digest, Sha256};
use x509_cert::der::Encode;

use super::{Error, Key, Result};

const CHUNK: usize = 1 << 20;
const V2_SCHEME: u32 = 0x7109_871a;
const RSA_PKCS1_SHA256: u32 = 0x0103;

/// Digests a file as it is written, in the scheme's 1 MiB chunks.
#[derive(Default)]
pub(super) struct ContentDigest {
    pending: Vec<u8>,
    chunks: Vec<[u8; 32]>,
}

impl ContentDigest {
    pub fn update(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (now, later) = bytes.split_at(bytes.len().min(CHUNK - self.pending.len()));
            self.pending.extend_from_slice(now);
            if self.pending.len() == CHUNK {
                self.end_section();
            }
            bytes = later;
        }
    }

    /// Ends the entries, the directory or its end record. No chunk spans two of them.
    pub fn end_section(&mut self) {
        if !self.pending.is_empty() {
            let digest = tagged(0xa5, self.pending.len(), &self.pending);
            self.chunks.push(digest);
            self.pending.clear();
        }
    }

    /// The signing block for what was digested.
    pub fn sign(mut self, key: &Key) -> Result<Vec<u8>> {
        self.end_section();
        let digest = tagged(0x5a, self.chunks.len(), self.chunks.as_flattened());
        let with_algorithm = |bytes: &[u8]| {
            sized(&sized(
                &[&RSA_PKCS1_SHA256.to_le_bytes()[..], &sized(bytes)].concat(),
            ))
        };
        let certificates = sized(&sized(&key.certificate_bytes));
        let no_attributes = sized(&[]);
        let signed = [with_algorithm(&digest), certificates, no_attributes].concat();
        let public_key = key.certificate.tbs_certificate().subject_public_key_info();
        let signer = [
            sized(&signed),
            with_algorithm(&key.sign(&signed)?),
            sized(&public_key.to_der().map_err(Error::signing)?),
        ];
        let signers = sized(&sized(&signer.concat()));
        let pair_size = 4 + signers.len() as u64;
        let block_size = (8 + pair_size + 8 + 16).to_le_bytes();
        Ok([
            &block_size[..],
            &pair_size.to_le_bytes(),
            &V2_SCHEME.to_le_bytes(),
            &signers,
            &block_size,
            b"APK Sig Block 42",
        ]
        .concat())
    }
}

fn tagged(tag: u8, count: usize, bytes: &[u8]) -> [u8; 32] {
    let hasher = Sha256::new_with_prefix([tag]).chain_update((count as u32).to_le_bytes());
    hasher.chain_update(bytes).finalize().into()
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}
