//! Touches, keys, text and broadcasts, as commands for a phone.
//!
//! Android's `input` takes a whole gesture of one finger, and types ASCII only. So a gesture is
//! gathered until its last finger lifts, and what `input` cannot do goes to the runtime instead.

use std::io::{BufRead, BufReader, Read, Write};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::remote::Socket;
use super::{Error, PATIENCE, Remote, Result};
use crate::device::{Broadcast, Extra, Stream, Touch, TouchAction};

/// A finger that lifts sooner than this, where it landed, has tapped.
const TAP: Duration = Duration::from_millis(100);

/// The hands on a phone.
#[derive(Default)]
pub(super) struct Hands {
    gesture: Vec<(Instant, Touch)>,
    /// The socket and token of the runtime in the running process.
    pub runtime: Option<(String, String)>,
}

impl Hands {
    pub fn touch(&mut self, remote: &Remote, touch: &Touch) -> Result<()> {
        self.gesture.push((Instant::now(), touch.clone()));
        match touch.action {
            TouchAction::Cancel => self.gesture.clear(),
            TouchAction::Up if touch.pointers.len() == 1 => {
                let gesture = std::mem::take(&mut self.gesture);
                match one_finger(&gesture) {
                    Some(command) => run(remote, &command)?,
                    None => self.perform(remote, &gesture)?,
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// With no field to type in, the text arrives as key presses.
    pub fn type_text(&self, remote: &Remote, text: &str) -> Result<()> {
        let request = json!({"op": "type", "text": text});
        if let Some(mut runtime) = self.call(remote)?
            && runtime.ask(request) != Some(false)
        {
            return Ok(());
        }
        keystrokes(text).try_for_each(|keys| remote.run(&["input", "text", &keys]).map(drop))
    }

    fn perform(&self, remote: &Remote, gesture: &[(Instant, Touch)]) -> Result<()> {
        let (Some(mut runtime), Some((first, _))) = (self.call(remote)?, gesture.first()) else {
            return Ok(());
        };
        let started = Instant::now();
        for (time, touch) in gesture {
            sleep((*time - *first).saturating_sub(started.elapsed()));
            runtime.ask(json!({"op": "touch", "touch": touch}));
        }
        Ok(())
    }

    fn call(&self, remote: &Remote) -> Result<Option<Runtime<'_>>> {
        let Some((name, token)) = &self.runtime else {
            return Ok(None);
        };
        let Some(mut socket) = remote.socket(name)? else {
            return Ok(None);
        };
        socket.set_read_timeout(Some(PATIENCE))?;
        Ok(Some(Runtime(BufReader::new(socket), token)))
    }
}

struct Runtime<'a>(BufReader<Socket>, &'a str);

impl Runtime<'_> {
    /// An input that finds the process dead or hung is lost; the session finds out which it is.
    fn ask(&mut self, mut request: Value) -> Option<bool> {
        request["token"] = self.1.into();
        let line = format!("{request}\n");
        self.0.get_mut().write_all(line.as_bytes()).ok()?;
        let mut reply = String::new();
        self.0.by_ref().take(1 << 20).read_line(&mut reply).ok()?;
        serde_json::from_str::<Value>(&reply).ok()?["ok"].as_bool()
    }
}

pub(super) fn run(remote: &Remote, command: &[String]) -> Result<()> {
    let command = Vec::from_iter(command.iter().map(String::as_str));
    remote.run(&command).map(drop)
}

/// The command for a gesture, if it is one finger's. That finger goes in a straight line.
fn one_finger(gesture: &[(Instant, Touch)]) -> Option<Vec<String>> {
    let place = |touch: &Touch| match touch.pointers[..] {
        [only] => Some([only.x, only.y].map(|it| it.max(0.0).to_string())),
        _ => None,
    };
    let places: Option<Vec<_>> = gesture.iter().map(|(_, touch)| place(touch)).collect();
    let (from, to) = (places.as_ref()?.first()?, places.as_ref()?.last()?);
    let time = gesture.last()?.0 - gesture.first()?.0;
    Some(match from == to && time < TAP {
        true => [&["input".into(), "tap".into()], &from[..]].concat(),
        false => {
            let millis = [time.as_millis().max(1).to_string()];
            [&["input".into(), "swipe".into()], &from[..], to, &millis].concat()
        }
    })
}

/// Cuts text into arguments for `input text`, to which `%s` means a space.
fn keystrokes(text: &str) -> impl Iterator<Item = String> {
    let keys: String = text
        .chars()
        .filter(|c| matches!(c, ' '..='~' | '\n' | '\t'))
        .collect();
    let mut parts = Vec::new();
    for part in keys.split_inclusive('%') {
        let chunks = part.as_bytes().chunks(200).map(String::from_utf8_lossy);
        parts.extend(chunks.map(|chunk| chunk.replace(' ', "%s")));
    }
    parts.into_iter()
}

/// The command that sends a broadcast to the app alone.
pub(super) fn broadcast(package: &str, broadcast: &Broadcast, api: u32) -> Result<Vec<String>> {
    let start = ["am", "broadcast", "--user", "0", "-a", &broadcast.action];
    let mut command = Vec::from(start.map(String::from));
    command.extend(
        broadcast
            .data
            .iter()
            .flat_map(|data| ["-d".into(), data.clone()]),
    );
    for (key, extra) in &broadcast.extras {
        let (flag, value) = match extra {
            Extra::Bool(value) => ("--ez", value.to_string()),
            Extra::Integer(value) if i32::try_from(*value).is_ok() => ("--ei", value.to_string()),
            Extra::Integer(value) => ("--el", value.to_string()),
            Extra::Real(value) if api >= 34 => ("--ed", value.to_string()),
            Extra::Real(_) => return Err(Error::Unable("send a double before Android 14")),
            Extra::Text(value) => ("--es", value.clone()),
        };
        command.extend([flag.into(), key.clone(), value]);
    }
    // Android 5 has no -p, and every version takes a last word as the package.
    command.push(package.into());
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percent_sign_never_meets_its_s() {
        assert_eq!(Vec::from_iter(keystrokes("a b%së")), ["a%sb%", "s"]);
    }

    #[test]
    fn a_finger_taps_holds_or_swipes() {
        let now = Instant::now();
        let command = |x, millis| {
            let down = (now, Touch::single(TouchAction::Down, 1.0, 2.5));
            let later = now + Duration::from_millis(millis);
            let up = (later, Touch::single(TouchAction::Up, x, 2.5));
            one_finger(&[down, up]).unwrap().join(" ")
        };
        assert_eq!(command(1.0, 0), "input tap 1 2.5");
        assert_eq!(command(1.0, 550), "input swipe 1 2.5 1 2.5 550");
        assert_eq!(command(90.0, 40), "input swipe 1 2.5 90 2.5 40");
    }
}
