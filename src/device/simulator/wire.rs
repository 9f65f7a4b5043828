//! The channel to the JVM: requests with their replies, the app's death, and its local sockets.
//!
//! A message is one line of JSON, then `size` bytes if it has that key. Sockets travel inside the
//! channel because the confined JVM may open none. The app can write to the channel too, so every
//! size is bounded.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::device::{Exit, Stream};

/// The most bytes in a line, in a payload, or waiting to be read from a socket.
const LIMIT: usize = 64 << 20;

/// One message from the JVM.
#[derive(Debug)]
pub struct Message {
    pub fields: Value,
    pub payload: Vec<u8>,
}

/// Our end of the channel.
#[derive(Debug)]
pub struct Wire {
    writer: Mutex<UnixStream>,
    received: Mutex<Received>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct Received {
    reply: Option<Message>,
    exit: Option<Exit>,
    sockets: HashMap<u64, Inbound>,
    opened: u64,
    broken: bool,
}

#[derive(Debug, Default)]
struct Inbound {
    bytes: VecDeque<u8>,
    closed: bool,
}

impl Wire {
    /// Reads from the stream, on a thread that ends when the other side does.
    pub fn open(stream: UnixStream) -> io::Result<Arc<Self>> {
        let mut reader = BufReader::new(stream.try_clone()?);
        let wire = Arc::new(Self {
            writer: Mutex::new(stream),
            received: Mutex::default(),
            changed: Condvar::new(),
        });
        let shared = Arc::clone(&wire);
        let receive = move || {
            while let Some(message) = read_message(&mut reader) {
                lock(&shared.received).take(message);
                shared.changed.notify_all();
            }
            lock(&shared.received).broken = true;
            shared.changed.notify_all();
        };
        thread::Builder::new()
            .name("simulator".into())
            .spawn(receive)?;
        Ok(wire)
    }

    /// Sends a request and waits for its reply. `None` if the JVM has gone or takes too long.
    pub fn request(&self, request: &Value, timeout: Duration) -> Option<Message> {
        self.send(request, &[]).ok()?;
        let mut received = self.wait(timeout, |received| received.reply.is_some());
        received.reply.take()
    }

    /// How the app's process ended, waiting for that unless the channel is broken.
    pub fn exit(&self, timeout: Duration) -> Option<Exit> {
        let received = self.wait(timeout, |received| received.exit.is_some());
        received.exit.clone()
    }

    /// Forgets the last process's end, ahead of a new one.
    pub fn forget_exit(&self) {
        lock(&self.received).exit = None;
    }

    /// Takes over the end of a process that ran in an earlier JVM.
    pub fn remember_exit(&self, exit: Exit) {
        lock(&self.received).exit = Some(exit);
    }

    /// Whether the JVM has closed its end, or sent nonsense.
    pub fn is_broken(&self) -> bool {
        lock(&self.received).broken
    }

    /// Our end of a new socket, for a `connect` request to name.
    pub fn socket(self: &Arc<Self>) -> Socket {
        let mut received = lock(&self.received);
        received.opened += 1;
        let id = received.opened;
        received.sockets.insert(id, Inbound::default());
        Socket {
            wire: Arc::clone(self),
            id,
            timeout: None,
        }
    }

    fn send(&self, fields: &Value, payload: &[u8]) -> io::Result<()> {
        let message = [format!("{fields}\n").as_bytes(), payload].concat();
        lock(&self.writer).write_all(&message)
    }

    fn wait(
        &self,
        timeout: Duration,
        done: impl Fn(&Received) -> bool,
    ) -> MutexGuard<'_, Received> {
        let waiting = |received: &mut Received| !received.broken && !done(received);
        let waited = self
            .changed
            .wait_timeout_while(lock(&self.received), timeout, waiting);
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

impl Received {
    fn take(&mut self, message: Message) {
        let fields = &message.fields;
        let socket = (fields["socket"].as_u64()).and_then(|id| self.sockets.get_mut(&id));
        match (fields["event"].as_str(), socket) {
            (None, _) => self.reply = Some(message),
            (Some("started"), _) => self.exit = None,
            (Some("died"), _) => {
                self.exit = Some(exit(fields));
                (self.sockets.values_mut()).for_each(|socket| socket.closed = true);
            }
            (Some("data"), Some(socket)) if socket.bytes.len() < LIMIT => {
                socket.bytes.extend(message.payload);
            }
            (_, Some(socket)) => socket.closed = true,
            (_, None) => {}
        }
    }
}

fn exit(fields: &Value) -> Exit {
    let detail = fields["detail"].as_str().unwrap_or_default().to_owned();
    match fields["how"].as_str() {
        Some("CRASH") => Exit::Crashed(detail),
        Some("EXIT") => Exit::Exited(detail.parse().unwrap_or_default()),
        Some("KILL") => Exit::Killed,
        _ => Exit::Limit(detail),
    }
}

fn read_message(reader: &mut impl BufRead) -> Option<Message> {
    let mut line = Vec::new();
    let mut bounded = reader.take(LIMIT as u64);
    bounded.read_until(b'\n', &mut line).ok()?;
    let fields: Value = serde_json::from_slice(&line).ok()?;
    let size = fields["size"].as_u64().unwrap_or(0);
    let mut payload = vec![0; usize::try_from(size).ok().filter(|&size| size <= LIMIT)?];
    reader.read_exact(&mut payload).ok()?;
    Some(Message { fields, payload })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A connection to a `LocalServerSocket` of the app's.
#[derive(Debug)]
pub struct Socket {
    wire: Arc<Wire>,
    pub id: u64,
    timeout: Option<Duration>,
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let ready = |received: &Received| {
            (received.sockets.get(&self.id)).is_none_or(|it| it.closed || !it.bytes.is_empty())
        };
        let mut received = self.wire.wait(self.timeout.unwrap_or(Duration::MAX), ready);
        if !ready(&received) && !received.broken {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let socket = received.sockets.get_mut(&self.id);
        socket.map_or(Ok(0), |socket| socket.bytes.read(buffer))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (lock(&self.wire.received).sockets.get(&self.id)).is_none_or(|socket| socket.closed) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        let fields = json!({"op": "send", "socket": self.id, "size": bytes.len()});
        self.wire.send(&fields, bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Socket {
    fn set_read_timeout(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        self.timeout = timeout;
        Ok(())
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        lock(&self.wire.received).sockets.remove(&self.id);
        // If the JVM has gone, so has the other end.
        let _ = self
            .wire
            .send(&json!({"op": "close", "socket": self.id}), &[]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wire() -> (Arc<Wire>, UnixStream) {
        let (ours, theirs) = UnixStream::pair().unwrap();
        (Wire::open(ours).unwrap(), theirs)
    }

    #[test]
    fn a_socket_gives_what_the_app_sent_before_dying_and_then_ends() {
        let (wire, mut jvm) = wire();
        let mut socket = wire.socket();
        let sent = "{\"event\":\"data\",\"socket\":1,\"size\":3}\na\nb\
            {\"event\":\"died\",\"how\":\"EXIT\",\"detail\":\"7\"}\n";
        jvm.write_all(sent.as_bytes()).unwrap();
        assert_eq!(io::read_to_string(&mut socket).unwrap(), "a\nb");
        assert_eq!(wire.exit(Duration::ZERO), Some(Exit::Exited(7)));
        assert!(socket.write(b"late").is_err());
    }

    #[test]
    fn a_silent_socket_times_out() {
        let (wire, _jvm) = wire();
        let mut socket = wire.socket();
        socket.set_read_timeout(Some(Duration::ZERO)).unwrap();
        let error = socket.read(&mut [0]).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::TimedOut);
    }

    #[test]
    fn nonsense_and_huge_sizes_break_the_channel() {
        for sent in ["not JSON\n", "{\"size\":99999999999}\n"] {
            let (wire, mut jvm) = wire();
            jvm.write_all(sent.as_bytes()).unwrap();
            assert!(wire.request(&json!({}), Duration::MAX).is_none());
            assert!(wire.is_broken());
        }
    }
}
