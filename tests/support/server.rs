//! Servers on loopback for the test apps to talk to. Dropping one stops it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::{project, run};

/// One HTTP request.
#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    /// The body.
    pub body: Vec<u8>,
}

impl Request {
    /// The path, without the query.
    pub fn path(&self) -> &str {
        self.head.split([' ', '?']).nth(1).unwrap_or_default()
    }

    /// The value of a header.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    }

    fn read(from: &mut impl BufRead) -> io::Result<Self> {
        let mut request = Self {
            head: String::new(),
            body: Vec::new(),
        };
        while !request.head.ends_with("\r\n\r\n") {
            if from.read_line(&mut request.head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let length = request
            .header("Content-Length")
            .map_or(0, |it| it.parse().unwrap());
        from.take(length).read_to_end(&mut request.body)?;
        Ok(request)
    }
}

/// A whole response. `status` may be followed by headers, each after `\r\n`.
pub fn response(status: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

/// A server with a thread for each connection.
pub struct Server {
    /// Its port on 127.0.0.1.
    pub port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
    connections: Arc<AtomicUsize>,
    is_stopped: Arc<AtomicBool>,
    acceptor: Option<JoinHandle<()>>,
}

impl Server {
    /// Answers each HTTP request with 200 and this body.
    pub fn start<B: AsRef<[u8]>>(body: impl Fn(&Request) -> B + Send + Sync + 'static) -> Self {
        Self::http(move |request, out| out.write_all(&response("200 OK", body(request))))
    }

    /// Has `answer` write each HTTP response.
    pub fn http(
        answer: impl Fn(&Request, &mut TcpStream) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = requests.clone();
        let mut server = Self::raw(move |mut stream| {
            let mut from = BufReader::new(stream.try_clone()?);
            loop {
                let request = Request::read(&mut from)?;
                seen.lock().unwrap().push(request.clone());
                answer(&request, &mut stream)?;
                if request.head.contains(" HTTP/1.0\r\n") {
                    return Ok(());
                }
            }
        });
        server.requests = requests;
        server
    }

    /// Hands each connection to `serve`.
    pub fn raw(serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let port = listener.local_addr().unwrap().port();
        let (connections, is_stopped) =
            (Arc::<AtomicUsize>::default(), Arc::<AtomicBool>::default());
        let (count, stop, serve) = (connections.clone(), is_stopped.clone(), Arc::new(serve));
        let acceptor = thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !stop.load(Ordering::SeqCst))
            {
                count.fetch_add(1, Ordering::SeqCst);
                let serve = serve.clone();
                thread::spawn(move || stream.set_nodelay(true).and_then(|()| serve(stream)));
            }
        });
        Self {
            port,
            requests: Arc::default(),
            connections,
            is_stopped,
            acceptor: Some(acceptor),
        }
    }

    /// Its address, with no path.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// The HTTP requests so far.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// How many connections it has accepted.
    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // The acceptor looks at the flag when a connection comes.
        if TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).is_ok() {
            self.acceptor.take().map(JoinHandle::join);
        }
    }
}

/// A key for `localhost`, made for one test.
pub struct TlsKey(tempfile::TempDir);

impl TlsKey {
    /// Makes one.
    pub fn generate() -> Self {
        let key = Self(tempfile::tempdir().unwrap());
        let subject = ["-dname", "CN=localhost", "-ext", "san=dns:localhost"];
        run(key
            .keytool()
            .args(["-genkeypair", "-keyalg", "EC"])
            .args(subject));
        key
    }

    /// Its certificate, as PEM.
    pub fn certificate(&self) -> String {
        run(self.keytool().args(["-exportcert", "-rfc"]))
    }

    fn keytool(&self) -> Command {
        let mut command = Command::new("keytool");
        command
            .current_dir(self.0.path())
            .args(["-keystore", "key.p12", "-storepass", "fixture"]);
        command
    }

    /// Serves `server` over TLS as well.
    pub fn front(&self, server: &Server) -> TlsFront {
        let mut command = Command::new("java");
        command
            .current_dir(self.0.path())
            .arg("-XX:TieredStopAtLevel=1");
        command.args([
            "-Djavax.net.ssl.keyStore=key.p12",
            "-Djavax.net.ssl.keyStorePassword=fixture",
        ]);
        command
            .arg(project("tests/tools/TlsFront.java"))
            .arg(server.port.to_string());
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut port = String::new();
        BufReader::new(process.stdout.as_mut().unwrap())
            .read_line(&mut port)
            .unwrap();
        TlsFront {
            port: port.trim().parse().expect("the TLS front did not start"),
            process,
        }
    }
}

/// TLS in front of a server.
pub struct TlsFront {
    /// Its port on localhost.
    pub port: u16,
    process: Child,
}

impl Drop for TlsFront {
    fn drop(&mut self) {
        // Waiting closes its standard input, which ends it.
        let _ = self.process.wait();
    }
}
