//! Finds a JDK and Maven on this computer.
//!
//! A JDK is judged by its `release` file: asking each candidate for its version would start a JVM.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::device::{Error, Result};

/// Folders whose children are JDKs, on Linux and macOS.
const COLLECTIONS: [&str; 5] = [
    "/usr/lib/jvm",
    "/usr/lib64/jvm",
    "/Library/Java/JavaVirtualMachines",
    "/opt/homebrew/opt",
    "/usr/local/opt",
];

/// The same, under the user's home.
const USER_COLLECTIONS: [&str; 3] = [
    ".sdkman/candidates/java",
    ".jdks",
    "Library/Java/JavaVirtualMachines",
];

/// A Java development kit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Jdk {
    pub home: PathBuf,
    /// The feature release, such as 17.
    pub major: u32,
    /// The text of its `release` file, which identifies the build.
    pub release: String,
}

impl Jdk {
    /// The JDK at `JAVA_HOME` or on the `PATH` if it can run this API level, else any other that can.
    pub fn find(api: u32) -> Result<Self> {
        let chosen = env::var_os("JAVA_HOME").map(PathBuf::from);
        let on_path = on_path("javac")
            .and_then(|javac| Some(javac.canonicalize().ok()?.parent()?.parent()?.to_owned()));
        Self::choose(api, chosen.into_iter().chain(on_path).chain(installed()))
    }

    fn choose(api: u32, homes: impl Iterator<Item = PathBuf>) -> Result<Self> {
        let needed = if api >= 36 { 21 } else { 17 };
        let mut newest = None;
        for jdk in homes.filter_map(|home| Self::at(&home)) {
            if jdk.major >= needed {
                return Ok(jdk);
            }
            newest = newest.max(Some(jdk.major));
        }
        let found = match newest {
            Some(major) => format!("the newest one here is {major}"),
            None => "there is none here".into(),
        };
        Err(Error::NoJdk { api, needed, found })
    }

    fn at(folder: &Path) -> Option<Self> {
        let home = ["", "Contents/Home", "libexec/openjdk.jdk/Contents/Home"]
            .iter()
            .map(|inner| folder.join(inner))
            .find(|home| home.join("release").is_file() && home.join("bin/javac").is_file())?;
        let release = fs::read_to_string(home.join("release")).ok()?;
        let version = release.split_once("JAVA_VERSION=\"")?.1;
        let version = version.strip_prefix("1.").unwrap_or(version);
        let major = version.split(|c: char| !c.is_ascii_digit()).next()?;
        Some(Self {
            home: home.canonicalize().ok()?,
            major: major.parse().ok()?,
            release,
        })
    }

    /// One of its programs, such as `javac`.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }
}

/// The `mvn` program.
pub fn maven() -> Result<PathBuf> {
    on_path("mvn").ok_or(Error::NoMaven)
}

fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}

fn installed() -> impl Iterator<Item = PathBuf> {
    let of_user = dirs::home_dir()
        .into_iter()
        .flat_map(|home| USER_COLLECTIONS.map(|folder| home.join(folder)));
    let collections = COLLECTIONS.map(PathBuf::from).into_iter().chain(of_user);
    collections.flat_map(|collection| {
        let entries = fs::read_dir(collection).into_iter().flatten().flatten();
        let mut homes: Vec<_> = entries.map(|entry| entry.path()).collect();
        homes.sort();
        homes
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jdk(root: &Path, version: &str) -> PathBuf {
        let home = root.join(version);
        fs::create_dir_all(home.join("bin")).unwrap();
        fs::write(home.join("bin/javac"), "").unwrap();
        fs::write(home.join("release"), format!("JAVA_VERSION=\"{version}\"")).unwrap();
        home
    }

    #[test]
    fn the_first_jdk_new_enough_for_the_api_level_is_chosen() {
        let root = tempfile::tempdir().unwrap();
        let homes = ["1.8.0_392", "17.0.15", "25"].map(|version| jdk(root.path(), version));
        let major = |api| Jdk::choose(api, homes.iter().cloned()).unwrap().major;
        assert_eq!((major(35), major(36)), (17, 25));
    }

    #[test]
    fn an_old_jdk_is_named_and_a_bare_runtime_does_not_count() {
        let root = tempfile::tempdir().unwrap();
        let homes = ["1.8.0_392", "21.0.1"].map(|version| jdk(root.path(), version));
        fs::remove_file(homes[1].join("bin/javac")).unwrap();
        assert_eq!(
            Jdk::choose(35, homes.into_iter()).unwrap_err().to_string(),
            "the simulator needs a JDK 17 or later for API 35, and the newest one here is 8"
        );
    }
}
