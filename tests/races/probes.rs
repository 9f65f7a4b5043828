//! A build with every probe is still a valid app, and still the recorded one.

use reprise::apk::App;
use reprise::device::simulator::{Options, Simulator};
use reprise::instrument::Probes;
use reprise::session::{self, Build, Cache, Run, Verdict};
use reprise::trace::{Mode, Plan};

use crate::support::{cache, fixture};

#[test]
fn a_probed_build_replays_a_light_recording_faithfully() {
    let cache = Cache::at(cache());
    let mut device = Simulator::start(Options::new(cache.root())).unwrap();
    for name in ["background", "locks"] {
        let fixture = fixture(name);
        let trace = fixture.record().trace();
        let app = App::open(&[&fixture.apk]).unwrap();
        let build = Build::probed_for_trace(&cache, &trace, &app, None, Probes::all()).unwrap();
        let plan = Some(Plan {
            trace: &trace,
            mode: Mode::Strict,
            realtime: false,
        });
        let run = Run {
            plan,
            ..Run::default()
        };
        let replay = session::run(&mut device, &build, run).unwrap();
        let verdict = Verdict::of(&trace, &replay.trace, Mode::Strict);
        assert_eq!(verdict, Verdict::Faithful, "{name}");
        for output in Probes::all().outputs() {
            let seen = &replay.probed[0][output];
            assert!(
                seen.iter().skip(8).any(|byte| *byte != 0),
                "{name}: {output}"
            );
        }
    }
}
