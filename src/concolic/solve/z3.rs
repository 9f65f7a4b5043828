//! The one long-lived `z3` process.
//!
//! z3 does not heed its own time limit in every phase, so the host has one too. A process that
//! passes it, or dies of its memory limit, is replaced, and that query counts as unknown.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::Model;
use super::smt::Query;
use crate::concolic::Error;

const MEGABYTES: u32 = 1024;
const GRACE: Duration = Duration::from_secs(2);
const END: &str = "end-of-reply";

pub enum Reply {
    Satisfied(Model),
    Unsatisfiable,
    Unknown,
}

pub struct Z3 {
    child: Child,
    replies: Receiver<String>,
    limit: Duration,
}

impl Z3 {
    /// Starts `$REPRISE_Z3`, or `z3` from the `PATH`, with this much time for each query.
    pub fn start(limit: Duration) -> Result<Self, Error> {
        let program = std::env::var_os("REPRISE_Z3").filter(|it| !it.is_empty());
        let mut child = Command::new(program.unwrap_or_else(|| "z3".into()))
            .args(["-in", "-smt2"])
            .args([
                format!("-memory:{MEGABYTES}"),
                format!("-t:{}", limit.as_millis().clamp(1, 1 << 30)),
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|cause| Error::NoSolver(cause.to_string()))?;
        let (sender, replies) = channel();
        let output = child.stdout.take().map(BufReader::new);
        std::thread::spawn(move || {
            let mut reply = String::new();
            for line in output
                .into_iter()
                .flat_map(BufRead::lines)
                .map_while(Result::ok)
            {
                if line.trim_matches('"') != END {
                    reply += &line;
                    reply.push('\n');
                } else if sender.send(std::mem::take(&mut reply)).is_err() {
                    return;
                }
            }
        });
        let mut z3 = Self {
            child,
            replies,
            limit,
        };
        match z3.exchange("(get-info :name)\n", Duration::from_secs(60)) {
            Some(reply) if reply.contains("Z3") => Ok(z3),
            _ => Err(Error::NoSolver("it does not answer as z3 does".into())),
        }
    }

    pub fn check(&mut self, query: &Query) -> Result<Reply, Error> {
        let names: String = query
            .variables
            .iter()
            .map(|it| format!("{} ", it.0))
            .collect();
        // After any other answer than `sat`, asking for values is a harmless error.
        let script = format!("(push)\n{}(get-value ({names}true))\n(pop)\n", query.script);
        let reply = self
            .exchange(&script, self.limit.saturating_add(GRACE))
            .unwrap_or_default();
        let (verdict, model) = reply.split_once('\n').unwrap_or_default();
        match verdict.trim() {
            "unsat" => Ok(Reply::Unsatisfiable),
            "sat" => {
                let digits = model.split("#x").skip(1);
                let values =
                    query
                        .variables
                        .iter()
                        .zip(digits)
                        .filter_map(|(&(variable, sort), rest)| {
                            let bits =
                                u64::from_str_radix(rest.get(..sort.width() as usize / 4)?, 16)
                                    .ok()?;
                            Some((
                                variable,
                                if sort.width() == 64 {
                                    bits as i64
                                } else {
                                    (bits as i32).into()
                                },
                            ))
                        });
                let model: Model = values.collect();
                let is_whole = model.len() == query.variables.len();
                Ok(if is_whole {
                    Reply::Satisfied(model)
                } else {
                    Reply::Unknown
                })
            }
            _ => {
                *self = Self::start(self.limit)?;
                Ok(Reply::Unknown)
            }
        }
    }

    fn exchange(&mut self, script: &str, patience: Duration) -> Option<String> {
        let script = format!("{script}(echo \"{END}\")\n");
        self.child
            .stdin
            .as_mut()?
            .write_all(script.as_bytes())
            .ok()?;
        self.replies.recv_timeout(patience).ok()
    }
}

impl Drop for Z3 {
    fn drop(&mut self) {
        // It may have died already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
