//! Minimising a trace whose shortest form is known.

use std::time::Duration;

use reprise::device::Key;
use reprise::device::simulator::{Options, Simulator};
use reprise::drive::gesture;
use reprise::session::{self, Build, Cache, Driver, Halt, Live, Pace, Run};
use reprise::trace::Trace;

use crate::support::{self, Recording, finish, fixture, json, reprise};

/// Desk, Open, Arm, Back and Fire, each a down and an up.
const SHORTEST: u64 = 10;

/// Taps each of these labels, or presses Back.
struct Script(Vec<&'static str>);

impl Driver for Script {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        app.launch()?;
        let pace = |inputs| Pace {
            inputs,
            quiet_ms: 3,
            limit_ms: 30_000,
            ..Pace::default()
        };
        for (done, step) in self.0.iter().enumerate() {
            let label = if *step == "Back" { "Arm" } else { step };
            let mut looks = (0..1000).map(|_| app.glance(pace(2 * done)).unwrap().unwrap().screen);
            let button = looks.find_map(|screen| {
                let mut nodes = screen.nodes().into_iter();
                Some(nodes.find(|it| it.text.as_deref() == Some(label))?.bounds)
            });
            let at = button.unwrap_or_else(|| panic!("no {label}")).centre();
            match *step {
                "Back" => app.input(|device| device.press(Key::BACK))?,
                _ => gesture::press(app, at, Duration::ZERO)?,
            }
        }
        Ok(())
    }
}

fn record(steps: Vec<&'static str>) -> Trace {
    let cache = Cache::at(support::cache());
    let mut device = Simulator::start(Options::new(cache.root())).unwrap();
    let app = reprise::apk::App::open(&[fixture("maze").apk]).unwrap();
    let build = Build::new(&cache, &app, Vec::new(), None).unwrap();
    let drivers: &mut [Box<dyn Driver>] = &mut [Box::new(Script(steps))];
    let run = Run {
        drivers,
        ..Run::default()
    };
    session::run(&mut device, &build, run).unwrap().trace
}

#[test]
fn five_hundred_inputs_shrink_to_at_most_twice_the_shortest_way() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut steps = vec!["Desk"];
    let mut is_armed = false;
    while steps.len() < 250 {
        match random.u8(..8) {
            _ if steps.len() > 100 && !is_armed => {
                steps.extend(["Open", "Count", "Arm", "Count", "Back"]);
                is_armed = true;
            }
            0 => steps.extend(["Open", "Count", "Back"]),
            1 if !is_armed => steps.push("Fire"),
            _ => steps.push("Count"),
        }
    }
    steps.push("Fire");
    let mut trace = record(steps);
    let long = Recording::of(&trace);
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("short.trace");
    let minimize = |input: &Recording| {
        let mut command = reprise();
        command.arg("minimize").arg(input.path());
        command.arg("-o").arg(&output);
        command
    };

    let (passed, result) = json(&mut minimize(&long));
    assert!(
        passed && result["inputs_before"].as_u64() >= Some(500),
        "{result:#}"
    );
    let short = Trace::read(&output).unwrap();
    let inputs = short.summary().inputs;
    assert!((SHORTEST..=2 * SHORTEST).contains(&inputs), "{result:#}");
    assert_eq!(result["inputs"], inputs);
    assert_eq!(
        short.crash().unwrap().signature,
        trace.crash().unwrap().signature
    );
    let replays = Recording::of(&short).replay(10, &["--expect", "crash"]);
    replays.assert_all("faithful");

    let last = trace.lives[0].inputs().next_back().unwrap().task;
    assert!(trace.cut_before(0, last));
    let refusal = finish(&mut minimize(&Recording::of(&trace)));
    assert_eq!(refusal.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("holds no crash"));
    assert_eq!(Trace::read(&output).unwrap(), short);
}
