//! Kills adbd, the app or `reprise` at a chosen point of a command.

use std::fs;

use reprise::trace::{Life, log};

use super::{DIARY, System};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Victim {
    /// With it goes the script that it is running, as when the phone restarts.
    Adbd,
    App,
    Reprise,
}

#[derive(Clone, Copy, Debug)]
pub enum Point {
    /// Just before the phone runs a command, once it has run so many.
    Call(usize),
    /// Once the app has logged so many inputs.
    Input(usize),
}

pub struct Fault {
    pub victim: Victim,
    pub point: Point,
    /// The process of `reprise`.
    pub host: u32,
    /// What the app had logged when the fault struck, once it has.
    pub logged: Option<Life>,
}

impl System {
    /// Notes a command, and says whether it is still to be run.
    pub fn count(&mut self, words: &[String]) -> bool {
        let struck = self.watch_for_fault(DIARY, true);
        self.calls.push(words.to_vec());
        struck != Some(Victim::Adbd)
    }

    pub fn watch_for_fault(&mut self, package: &str, is_call: bool) -> Option<Victim> {
        let log = self.data_folders(package)[0].join("reprise/log");
        let fault = self.fault.as_mut().filter(|fault| fault.logged.is_none())?;
        let logged = Life {
            records: log::decode(&fs::read(log).unwrap_or_default()).unwrap(),
            ..Life::default()
        };
        let inputs = logged.starts().filter(|it| it.kind.is_input()).count();
        match fault.point {
            Point::Call(count) if is_call && count == self.calls.len() => {}
            Point::Input(count) if inputs >= count && logged.starts().next().is_some() => {}
            _ => return None,
        }
        fault.logged = Some(logged);
        let (victim, host) = (fault.victim, fault.host);
        match victim {
            Victim::Adbd => self.kill_adbd(),
            Victim::App => self.end_process(),
            Victim::Reprise => super::signal(host, libc::SIGKILL),
        }
        Some(victim)
    }

    pub fn kill_adbd(&mut self) {
        if let Some(mut adbd) = self.adbd.take() {
            adbd.kill().unwrap();
            adbd.wait().unwrap();
        }
    }
}
