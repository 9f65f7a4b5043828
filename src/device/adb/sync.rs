//! Pushes and pulls files with the first version of adb's sync protocol, which every device has.
//!
//! A packet is four letters, a little-endian number, and usually that many bytes
//! (adb's `SYNC.TXT`).

use std::io::{Read, Write};
use std::time::SystemTime;

use super::transport::CHUNK;
use super::wire::Wire;
use super::{Error, Result, Transport};

/// A regular file. adbd widens the mode to everyone, so only a file's folder can keep it private.
const MODE: u32 = 0o100_600;

impl Transport {
    /// Writes a file, and any missing folders, as adb's user.
    pub async fn push(&self, mut content: impl Read, path: &str) -> Result<()> {
        let mut wire = self.open("sync:").await?;
        send(&mut wire, b"SEND", format!("{path},{MODE}").as_bytes()).await?;
        let mut chunk = vec![0; CHUNK];
        while let count @ 1.. = content.read(&mut chunk)? {
            send(&mut wire, b"DATA", &chunk[..count]).await?;
        }
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let modified = (now.as_secs() as u32).to_le_bytes();
        wire.write(&[*b"DONE", modified].concat()).await?;
        match &receive(&mut wire, &mut chunk, "push", path).await? {
            b"OKAY" => Ok(()),
            _ => Err(wire.refused("the device did not confirm the file")),
        }
    }

    /// Copies a file that adb's user may read.
    pub async fn pull(&self, path: &str, mut out: impl Write) -> Result<()> {
        let mut wire = self.open("sync:").await?;
        send(&mut wire, b"RECV", path.as_bytes()).await?;
        let mut chunk = Vec::new();
        loop {
            match &receive(&mut wire, &mut chunk, "pull", path).await? {
                b"DATA" => out.write_all(&chunk)?,
                b"DONE" => return Ok(()),
                _ => return Err(wire.refused("the device sent something other than the file")),
            }
        }
    }
}

async fn send(wire: &mut Wire, id: &[u8; 4], data: &[u8]) -> Result<()> {
    let length = (data.len() as u32).to_le_bytes();
    wire.write(&[id, &length[..], data].concat()).await
}

/// Returns a packet's letters, and leaves its bytes in `data`.
async fn receive(wire: &mut Wire, data: &mut Vec<u8>, verb: &str, path: &str) -> Result<[u8; 4]> {
    let (id, length) = (wire.array().await?, wire.array().await?);
    let has_data = matches!(&id, b"DATA" | b"FAIL");
    let length = u32::from_le_bytes(length) as usize * usize::from(has_data);
    if length > CHUNK {
        return Err(wire.refused("the device sent too long a packet"));
    }
    data.resize(length, 0);
    wire.fill(data).await?;
    if &id == b"FAIL" {
        let cause = String::from_utf8_lossy(data);
        return Err(Error::failed(&format!("{verb} {path}"), &cause));
    }
    Ok(id)
}
