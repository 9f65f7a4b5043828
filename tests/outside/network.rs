//! The network channel, against servers that give a new answer every time.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use reprise::trace::{Part, Record, Trace, Value};
use sha1::{Digest, Sha1};

use crate::shown;
use crate::support::server::{Request, Server, TlsKey, response};
use crate::support::{Recording, fixture};

fn count() -> u32 {
    static COUNT: AtomicU32 = AtomicU32::new(1);
    COUNT.fetch_add(1, Ordering::SeqCst)
}

fn answer(request: &Request, out: &mut TcpStream) -> io::Result<()> {
    match request.path() {
        "/moved" => out.write_all(&response("302 Found\r\nLocation: /count", "")),
        "/missing" => out.write_all(&response("404 Not Found", "gone")),
        "/silent" => out.read_to_end(&mut Vec::new()).map(drop),
        "/echo" => out.write_all(&response("200 OK", request.body.to_ascii_uppercase())),
        "/chunks" => {
            out.write_all(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")?;
            for _ in 0..3 {
                out.write_all(format!("3\r\n{:03}\r\n", count()).as_bytes())?;
                std::thread::sleep(Duration::from_millis(30));
            }
            out.write_all(b"0\r\n\r\n")
        }
        "/chat" => chat(request, out),
        _ => out.write_all(&response("200 OK", count().to_string())),
    }
}

/// A WebSocket that greets, and then answers one message.
fn chat(request: &Request, stream: &mut TcpStream) -> io::Result<()> {
    let key = request.header("Sec-WebSocket-Key").unwrap_or_default();
    let accept = Sha1::digest(format!("{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11"));
    let head = format!(
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\
         Sec-WebSocket-Accept: {}\r\n\r\n",
        BASE64_STANDARD.encode(accept)
    );
    let frame = |text: String| [&[0x81, text.len() as u8], text.as_bytes()].concat();
    stream.write_all(head.as_bytes())?;
    stream.write_all(&frame(format!("hello {}", count())))?;
    let mut heard = [0; 10];
    stream.read_exact(&mut heard)?;
    let unmasked = heard[6..]
        .iter()
        .zip(&heard[2..6])
        .map(|(byte, mask)| char::from(byte ^ mask));
    stream.write_all(&frame(format!(
        "{} {}",
        String::from_iter(unmasked),
        count()
    )))
}

fn converse(mut stream: TcpStream) -> io::Result<()> {
    writeln!(stream, "hello {}", count())?;
    let mut line = String::new();
    BufReader::new(&stream).read_line(&mut line)?;
    writeln!(stream, "{} {}", line.trim(), count())
}

/// The trace of a user who typed another word.
fn retyped(trace: &Trace, word: &str, other: &str) -> Recording {
    let mut trace = trace.clone();
    let mut texts = Vec::new();
    for record in &mut trace.lives[0].records {
        if let Record::Start(start) = record
            && let Value::Record(_, fields) = &mut start.payload
            && let Some((_, Value::List(arguments))) = fields.iter_mut().find(|it| &*it.0 == "args")
            && let Some(Value::Text(text)) = arguments.first_mut()
        {
            texts.push(text);
        }
    }
    let typed: String = texts.iter().map(|text| text.as_str()).collect();
    assert!(typed.contains(word) && word.len() == other.len(), "{typed}");
    let changed = typed.replace(word, other);
    let mut letters = changed.chars();
    for text in texts {
        *text = letters.by_ref().take(text.len()).collect();
    }
    Recording::of(&trace)
}

#[test]
fn every_kind_of_traffic_replays_and_none_is_sent() {
    let key = TlsKey::generate();
    let certificate = key.certificate();
    let web = Server::http(move |request, out| match request.path() {
        "/certificate" => out.write_all(&response("200 OK", &certificate)),
        _ => answer(request, out),
    });
    let (front, lines) = (key.front(&web), Server::raw(converse));
    let ports = format!("PORTS={} {} {}", web.port, front.port, lines.port);
    let recording = fixture("network").record_with(&["-s", "sim", "--network", "-e", &ports]);

    let recorded = shown(&recording);
    let expected = [
        "trust: given",
        "twice: 1 2",
        "redirect: 3 from /count",
        "error: 404 gone 4",
        "timeout: SocketTimeoutException",
        "chunks: 004005006",
        "upload: FIRST",
        "https: 1 certificate, 7",
        "socket: hello 8, ping 9, null",
        "tls socket: 10",
        "okhttp: 11 12",
        "okhttp redirect: 13",
        "okhttp chunks: 014015016",
        "okhttp tls: 17",
        "okhttp timeout: SocketTimeoutException",
        "okhttp at once: 57",
        "websocket: hello 21, ping 22",
        "done: all",
    ];
    let joined: Vec<_> = recorded
        .iter()
        .map(|it| it.replace(['[', ']'], ""))
        .collect();
    assert_eq!(joined, expected);
    let requests = recording.last(Part::Requests);
    assert!(
        requests.contains(&format!("POST {}/echo ", web.url())),
        "{requests}"
    );
    let connections = || web.connections() + lines.connections();
    let before = connections();

    // Replies are found by content, when the app opens a connection for each request.
    let fresh = retyped(&recording.trace(), "reuse", "fresh");
    let replays = fresh.replay(1, &["--only", "inputs,values", "--network"]);
    assert_eq!(shown(&replays.output), recorded);

    // A request that the trace lacks ends a strict run, and fails as offline in any other.
    let other = retyped(&recording.trace(), "first", "other");
    let strict = other.replay(1, &["--network"]);
    assert_eq!(strict.runs[0]["verdict"], "diverged");
    let unknown = format!("POST {}/echo was not sent", web.url());
    let loose = other
        .replay(1, &["--only", "inputs,values", "--network"])
        .output;
    assert!(shown(&loose).contains(&"upload: SocketException".into()));
    let trace = loose.trace();
    assert!(trace.lives[0].deviations().any(|it| it.detail == unknown));

    // The control is offline unless it is given the network.
    let control = recording.replay(1, &["--only", "inputs"]);
    assert!(shown(&control.output).contains(&"twice: SocketException".into()));
    assert_eq!(connections(), before, "a replay reached a server");
    let control = recording.replay(1, &["--only", "inputs", "--network"]);
    assert!(shown(&control.output).contains(&"twice: 23 24".into()));

    drop((front, web, lines));
    recording.replay(3, &[]).assert_all("faithful");
}
