//! Installs apps and fetches installed ones, through the package manager.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::error::is_about_space;
use super::shell::words;
use super::{Error, LONG_PATIENCE, PATIENCE, Remote, Result};
use crate::device::is_package_name;

impl Remote {
    /// Where the app's base and splits are on the device. There are none if it is not installed.
    pub(super) fn apk_paths(&self, package: &str) -> Result<Vec<String>> {
        if !is_package_name(package) {
            return Err(Error::BadPackage(package.into()));
        }
        let line = words(&["pm", "path", package]);
        let output = self.attempt(&line, PATIENCE)?;
        let said = output.both();
        let paths = said.lines().filter_map(|it| it.strip_prefix("package:"));
        let paths = Vec::from_iter(paths.map(String::from));
        // For an unknown package it says nothing. Anything else is no proof that the app is gone.
        if paths.is_empty()
            && said
                .lines()
                .any(|line| !line.starts_with("WARNING: linker"))
        {
            return Err(Error::failed(&line, &said));
        }
        Ok(paths)
    }

    /// Copies an installed app's base and splits into `folder`.
    pub fn fetch_app(&self, package: &str, folder: &Path) -> Result<Vec<PathBuf>> {
        let paths = self.apk_paths(package)?;
        if paths.is_empty() {
            return Err(Error::NotInstalled(package.into()));
        }
        let fetch = |(index, path): (usize, &String)| {
            let copy = folder.join(format!("{index}.apk"));
            self.wait(self.transport.pull(path, File::create(&copy)?))?;
            Ok(copy)
        };
        paths.iter().enumerate().map(fetch).collect()
    }

    /// Streams the APKs into one session, which replaces the installed app and keeps its data.
    pub(super) fn install(&self, package: &str, apks: &[PathBuf], flags: &[&str]) -> Result<()> {
        let mut files = Vec::new();
        for apk in apks {
            let file = File::open(apk)?;
            files.push((file.metadata()?.len(), file));
        }
        let pm: &[&str] = match self.transport.has("cmd") {
            true => &["cmd", "package"],
            false => &["pm"],
        };
        let line = |arguments: &[&str]| words(&[pm, arguments].concat());
        let judge = |said: String| match said.lines().any(|line| line.starts_with("Success")) {
            true => Ok(said),
            false => Err(refusal(package, &said)),
        };
        let ask = |arguments: &[&str]| judge(self.attempt(&line(arguments), LONG_PATIENCE)?.both());

        let total = files.iter().map(|(size, _)| size).sum::<u64>().to_string();
        let created = ask(&[&["install-create", "-r", "-t", "-S", &total], flags].concat())?;
        let session = created
            .rsplit_once('[')
            .and_then(|(_, id)| id.split_once(']'));
        let (session, _) = session.ok_or_else(|| refusal(package, &created))?;
        let written = (files.iter().enumerate()).try_for_each(|(index, (size, file))| {
            let (size, name) = (size.to_string(), format!("{index}.apk"));
            let write = line(&["install-write", "-S", &size, session, &name, "-"]);
            judge(self.wait(self.transport.feed(&format!("{write} 2>&1"), file))?).map(drop)
        });
        if written.is_err() {
            // The system drops a forgotten session by itself, within days.
            let _ = ask(&["install-abandon", session]);
        }
        written.and_then(|()| ask(&["install-commit", session]).map(drop))
    }

    /// Ends the app's processes, and forgets its activities.
    pub fn force_stop(&self, package: &str) -> Result<()> {
        self.run(&["am", "force-stop", package]).map(drop)
    }

    /// Each runtime permission of an app, and whether it is granted. Android 5 has none.
    pub fn permissions(&self, package: &str) -> Result<Vec<(String, bool)>> {
        let dump = self.line(&words(&["dumpsys", "package", package]))?;
        Ok(runtime_permissions(&dump))
    }
}

fn refusal(package: &str, said: &str) -> Error {
    let mut lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
    let telling = lines
        .clone()
        .find(|line| line.starts_with("Failure") || line.contains("Exception:"));
    let cause = telling.or(lines.next()).unwrap_or("it gave no reason");
    let package = package.to_owned();
    let is_other_key = said.contains("INSTALL_FAILED_UPDATE_INCOMPATIBLE")
        || said.contains("INSTALL_PARSE_FAILED_INCONSISTENT_CERTIFICATES");
    if is_other_key {
        Error::OtherKey(package)
    } else if said.contains("INSTALL_FAILED_VERSION_DOWNGRADE") {
        Error::Downgrade(package)
    } else if is_about_space(said) {
        Error::NoSpace(cause.into())
    } else {
        let cause = cause.into();
        Error::Install { package, cause }
    }
}

/// Reads the list under the first `User 0:` that has one: the package's, or its shared user's.
fn runtime_permissions(dump: &str) -> Vec<(String, bool)> {
    let (mut is_owner, mut lines) = (false, dump.lines().map(str::trim));
    for line in lines.by_ref() {
        if line.starts_with("User ") {
            is_owner = line.starts_with("User 0:");
        } else if is_owner && line == "runtime permissions:" {
            let states = lines.map_while(|line| line.split_once(": granted="));
            let states = states.map(|(name, state)| (name.into(), state.starts_with("true")));
            return states.collect();
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_owners_runtime_permissions_count() {
        let dump = "    install permissions:\n      p.INTERNET: granted=true\n\
            User 0: ceDataInode=1 installed=true\n      gids=[3003]\n      runtime permissions:\n\
            p.CAMERA: granted=false, flags=[ USER_SET ]\n p.RECORD_AUDIO: granted=true\n\
            User 10: installed=true\n runtime permissions:\n p.CAMERA: granted=true";
        assert_eq!(
            super::runtime_permissions(dump),
            [("p.CAMERA".into(), false), ("p.RECORD_AUDIO".into(), true)]
        );
    }
}
