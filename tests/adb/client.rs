//! The client for the adb server, against the real server and adbd.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use reprise::device::adb::{Error, Options, Phone, block_on, quote};
use reprise::device::{App, Device};

use crate::rig::{DIARY, Rig, wait_until};

const PATIENCE: Duration = Duration::from_secs(60);

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

fn installed_diary(rig: &Rig) -> App {
    rig.install_diary();
    App {
        package: DIARY.into(),
        apks: vec![rig.path("diary.apk")],
    }
}

pub fn the_shell_gives_each_status_and_byte_with_either_protocol(rig: &Rig) {
    let output = block_on(
        rig.transport()
            .shell("echo out; echo err >&2; exit 7", PATIENCE),
    )
    .unwrap();
    assert_eq!(
        (output.status, &*output.stdout, &*output.stderr),
        (7, &b"out\n"[..], &b"err\n"[..])
    );

    let (app, bytes) = (installed_diary(rig), noise(3 << 20));
    for transport in [rig.transport(), rig.transport().without_features()] {
        let output =
            block_on(transport.shell("print -n :reprise-status:0; exit 200", PATIENCE)).unwrap();
        assert_eq!((output.status, &*output.text()), (200, ":reprise-status:0"));

        let mut phone = Phone::open(transport.clone().into(), Options::default()).unwrap();
        phone.install(&app).unwrap();
        assert_eq!(phone.read_file("files/entries").unwrap(), None);
        phone.write_file("-a b/it's", &bytes).unwrap();
        assert!(phone.read_file("-a b/it's").unwrap().unwrap() == bytes);
        assert!(phone.write_file("../other/file", b"").is_err());
        drop(phone);

        // Output that stops without a status is no answer.
        let cut = block_on(transport.shell("echo half; kill -9 $PPID", PATIENCE));
        assert!(matches!(cut, Err(Error::Disconnected(_))), "{cut:?}");
        rig.system().kill_adbd();
        rig.plug_in();
    }
}

pub fn no_text_escapes_its_quotes(rig: &Rig) {
    let transport = rig.transport();
    let mut random = fastrand::Rng::with_seed(2);
    let letters = Vec::from_iter("'\"\\$`;&|<>(){}*?~#!\n \taé-".chars());
    for _ in 0..50 {
        let text = String::from_iter((0..12).map(|_| random.choice(&letters).unwrap()));
        let line = format!("print -rn -- {}", quote(&text));
        assert_eq!(
            block_on(transport.shell(&line, PATIENCE)).unwrap().text(),
            text
        );
    }
}

pub fn files_go_both_ways_and_a_full_disk_says_so(rig: &Rig) {
    let (transport, bytes, mut back) = (rig.transport(), noise(200_000), Vec::new());
    let path = "/data/local/tmp/new folder/a,b";
    block_on(transport.push(&bytes[..], path)).unwrap();
    block_on(transport.pull(path, &mut back)).unwrap();
    assert!(back == bytes);
    let absent = block_on(transport.pull("/data/local/tmp/absent", &mut back));
    assert!(absent.unwrap_err().to_string().contains("No such file"));
    let full = block_on(transport.push(&bytes[..], "/dev/full"));
    assert!(matches!(full, Err(Error::NoSpace(_))), "{full:?}");
}

pub fn a_call_that_hangs_meets_its_deadline(rig: &Rig) {
    let late = block_on(
        rig.transport()
            .shell("read -r never", Duration::from_millis(200)),
    );
    assert!(matches!(late, Err(Error::TimedOut { .. })), "{late:?}");
}

pub fn a_debugger_reaches_the_process(rig: &Rig) {
    const PORT: u16 = 7700;
    let app = installed_diary(rig);
    let mut phone = Phone::open(rig.transport().into(), Options::default()).unwrap();
    phone.debug(PORT, false).unwrap();
    phone.install(&app).unwrap();
    let launch = reprise::trace::Launch {
        mode: reprise::trace::Mode::Record,
        realtime: false,
        socket: "debugged".into(),
        token: "token".into(),
        limit_mb: 0,
        reach: reprise::trace::Reach::default(),
    };
    let plan = reprise::trace::log::encode([&reprise::trace::Record::Launch(launch.into())]);
    phone.write_file("reprise/plan", &plan).unwrap();
    phone.launch(Some("reprise.runtime.Launcher")).unwrap();
    assert_eq!(rig.system().settings["debug_app"], DIARY);

    let pid = rig.system().pid(DIARY).unwrap();
    let vm = Vm::announce(pid);
    let (mut debugger, mut agent) = wait_until("the debugger's connection", || {
        let debugger = TcpStream::connect(("127.0.0.1", PORT)).unwrap();
        vm.accept().map(|agent| (debugger, agent))
    });
    debugger.write_all(b"JDWP-Handshake").unwrap();
    let mut heard = [0; 14];
    agent.read_exact(&mut heard).unwrap();
    assert_eq!(&heard, b"JDWP-Handshake");

    drop(phone);
    assert!(!rig.system().settings.contains_key("debug_app"));
    assert_eq!(rig.adb(&["forward", "--list"]).trim(), "");
}

/// ART's side of debugging, as in adb's `adbconnection_client.cpp`: it tells adbd of its process,
/// and is sent each debugger's socket.
struct Vm(OwnedFd);

impl Vm {
    fn announce(pid: u32) -> Self {
        let name = b"\0jdwp-control";
        // A ProcessInfo: the process, and then that it is debuggable.
        let info: [u64; 4] = [pid.into(), 1, 0, 0];
        // SAFETY: each pointer is to a local of the size that is passed with it.
        unsafe {
            let socket = libc::socket(libc::AF_UNIX, libc::SOCK_SEQPACKET | libc::SOCK_CLOEXEC, 0);
            let mut address: libc::sockaddr_un = std::mem::zeroed();
            address.sun_family = libc::AF_UNIX as _;
            (address.sun_path.iter_mut().zip(name)).for_each(|(to, byte)| *to = *byte as _);
            assert_eq!(
                libc::connect(socket, (&raw const address).cast(), 2 + name.len() as u32),
                0
            );
            assert_eq!(libc::write(socket, info.as_ptr().cast(), 32), 32);
            Self(OwnedFd::from_raw_fd(socket))
        }
    }

    fn accept(&self) -> Option<UnixStream> {
        let (fd, mut control) = (self.0.as_raw_fd(), [0u64; 8]);
        // SAFETY: as above, and the kernel fills `control` with one descriptor, which is ours.
        unsafe {
            let mut waiting = libc::pollfd {
                fd,
                events: libc::POLLIN,
                revents: 0,
            };
            let mut message: libc::msghdr = std::mem::zeroed();
            (message.msg_control, message.msg_controllen) = (control.as_mut_ptr().cast(), 64);
            if libc::poll(&mut waiting, 1, 3000) != 1 || libc::recvmsg(fd, &mut message, 0) < 0 {
                return None;
            }
            let header = libc::CMSG_FIRSTHDR(&message).as_ref()?;
            let stream = UnixStream::from_raw_fd(*libc::CMSG_DATA(header).cast());
            stream.set_nonblocking(false).ok().map(|()| stream)
        }
    }
}
