//! Builds the simulator in the user's cache, from the sources embedded in this program.
//!
//! Maven only downloads. Each step is a cache entry of its own, so that a new version of Reprise or
//! another API level repeats as little as possible, and needs Maven only if it downloads.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::cache::{Cache, digest, remove_folder};
use super::toolchain::{self, Jdk};
use crate::device::error::At;
use crate::device::{Error, Result};

const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/simulator_sources.rs"));

/// The version of `org.robolectric:android-all` that holds each API level's framework.
pub const FRAMEWORKS: [(u32, &str); 3] = [
    (28, "9-robolectric-4913185-2"),
    (35, "15-robolectric-14663667-2"),
    (37, "17-robolectric-16653203"),
];

/// The API level that the simulator's sources are written against.
pub(super) const SOURCE_API: u32 = 35;

const DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";

/// A simulator that is ready to start.
#[derive(Debug, Clone)]
pub struct Installation {
    pub jdk: Jdk,
    /// The agent that patches the JDK, which must be on the boot class path.
    pub kernel: PathBuf,
    /// The JDK's classes as the agent redefines them.
    pub patches: PathBuf,
    pub class_path: Vec<PathBuf>,
    /// What the linker made for one API level: replaced classes, native code, fonts and resources.
    pub image: PathBuf,
    /// The framework's own jar.
    pub framework: PathBuf,
    pub sharing: Sharing,
}

/// What the JVM does about class data sharing.
#[derive(Debug, Clone)]
pub enum Sharing {
    /// It has only the JDK's own archive.
    Default,
    /// It lists the classes that it loads.
    List,
    /// It maps this archive.
    Archive(PathBuf),
}

impl Installation {
    /// Finds the simulator for this API level in the cache, first building what is missing.
    pub fn ensure(cache: &Cache, api: u32, progress: &dyn Fn(&str)) -> Result<Self> {
        let version = framework_version(api)?;
        let jdk = Jdk::find(api)?;
        let setup = Setup {
            cache,
            jdk: &jdk,
            progress,
        };
        let libraries = setup.libraries()?;
        let source_framework = setup.framework(SOURCE_API)?;
        let framework = setup.framework(api)?;

        let sources = SOURCES
            .iter()
            .flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        let build = digest(sources.chain([jdk.release.as_bytes()]));
        let support = [libraries, vec![source_framework]].concat();
        let jars = cache.entry(&format!("build-{build}"), |to| setup.compile(&support, to))?;
        let (simulator, kernel) = (jars.join("simulator.jar"), jars.join("kernel.jar"));

        let image = cache.entry(&format!("image-{version}-{build}"), |to| {
            progress(&format!("Preparing API {api} for the simulator"));
            let linker = [&[simulator.clone(), kernel.clone()], &support[..]].concat();
            let mut java = setup.java(&linker, "reprise.simulator.link.Linker");
            java.arg(api.to_string()).args([&framework, to]);
            setup.run("linking the framework", &mut java)
        })?;

        let mut class_path = vec![image.join("overlay.jar"), simulator, framework.clone()];
        class_path.extend(support.into_iter().filter(|jar| *jar != framework));
        Ok(Self {
            jdk,
            kernel,
            patches: jars.join("jdk.patches"),
            class_path,
            image,
            framework,
            sharing: Sharing::Default,
        })
    }
}

/// Jars joined as `java -cp` takes them.
pub fn class_path(jars: &[PathBuf]) -> OsString {
    let jars: Vec<_> = jars.iter().map(|jar| jar.as_os_str()).collect();
    jars.join(":".as_ref())
}

/// Fails unless the simulator has this API level.
pub fn framework_version(api: u32) -> Result<&'static str> {
    let found = FRAMEWORKS.iter().find(|(level, _)| *level == api);
    found.map(|(_, version)| *version).ok_or_else(|| {
        let known = FRAMEWORKS.map(|(level, _)| level.to_string()).join(", ");
        Error::UnknownApi { api, known }
    })
}

pub(super) struct Setup<'a> {
    pub cache: &'a Cache,
    pub jdk: &'a Jdk,
    pub progress: &'a dyn Fn(&str),
}

impl Setup<'_> {
    fn libraries(&self) -> Result<Vec<PathBuf>> {
        let folder = self
            .cache
            .entry(&format!("libraries-{}", digest([pom()])), |to| {
                (self.progress)("Downloading the simulator's libraries (first use only)");
                self.maven(to, "copy-dependencies", "-DincludeScope=runtime")
            })?;
        let mut jars = Vec::new();
        for entry in fs::read_dir(&folder).at(&folder)? {
            jars.push(entry.at(&folder)?.path());
        }
        jars.retain(|path| path.extension().is_some_and(|kind| kind == "jar"));
        jars.sort();
        Ok(jars)
    }

    pub fn framework(&self, api: u32) -> Result<PathBuf> {
        let version = framework_version(api)?;
        let folder = self.cache.entry(&format!("android-{version}"), |to| {
            (self.progress)(&format!(
                "Downloading Android's framework for API {api} (about 200 MB, first use only)"
            ));
            let artifact = format!("-Dartifact=org.robolectric:android-all:{version}");
            self.maven(to, "copy", &artifact)
        })?;
        Ok(folder.join(format!("android-all-{version}.jar")))
    }

    fn maven(&self, to: &Path, goal: &str, argument: &str) -> Result<()> {
        self.maven_with(pom(), to, goal, argument)
    }

    pub fn maven_with(&self, pom: &[u8], to: &Path, goal: &str, argument: &str) -> Result<()> {
        let mut maven = Command::new(toolchain::maven()?);
        fs::write(to.join("pom.xml"), pom).at(to)?;
        maven
            .current_dir(to)
            .env("JAVA_HOME", &self.jdk.home)
            .args(["--batch-mode", "--no-transfer-progress"])
            .arg(format!("{DEPENDENCY_PLUGIN}:{goal}"))
            .args([argument, "-DoutputDirectory=."]);
        self.run("downloading with Maven", &mut maven)
    }

    /// Unpacks the sources in `to`, and compiles them to `classes/` there.
    fn javac(&self, libraries: &[PathBuf], to: &Path, lint: &[&str]) -> Result<()> {
        let mut javac = Command::new(self.jdk.tool("javac"));
        javac
            .current_dir(to)
            .args(["-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1"])
            // Plain concatenation spares every start the bootstrapping of its method handles.
            .args(["-XDstringConcat=inline", "-proc:none"])
            .args(lint)
            .args(["-encoding", "UTF-8", "-d", "classes", "-cp"])
            .arg(class_path(libraries));
        for (name, bytes) in SOURCES {
            let file = match name.strip_prefix("src/main/resources/") {
                Some(resource) => to.join("classes").join(resource),
                None => to.join(name),
            };
            write_with_folders(&file, bytes)?;
            if name.ends_with(".java") {
                javac.arg(name);
            }
        }
        self.run("compiling", &mut javac)
    }

    fn compile(&self, libraries: &[PathBuf], to: &Path) -> Result<()> {
        (self.progress)("Compiling the simulator");
        // The user's JDK may have warnings that ours lacks.
        self.javac(libraries, to, &["-nowarn"])?;

        let patcher = [&[to.join("classes")], libraries].concat();
        let mut java = self.java(&patcher, "reprise.simulator.process.JdkPatches");
        self.run("patching the JDK", java.arg(to.join("jdk.patches")))?;

        let kernel = "reprise/simulator/kernel";
        let manifest =
            "Premain-Class: reprise.simulator.kernel.Kernel\nCan-Redefine-Classes: true\n";
        fs::write(to.join("kernel.mf"), manifest).at(to)?;
        self.jar(
            to,
            &["cfm0", "kernel.jar", "kernel.mf", "-C", "classes", kernel],
        )?;
        remove_folder(&to.join("classes").join(kernel))?;
        self.jar(to, &["cf0", "simulator.jar", "-C", "classes", "."])?;
        remove_folder(&to.join("classes"))
    }

    pub fn java(&self, jars: &[PathBuf], main: &str) -> Command {
        let mut java = Command::new(self.jdk.tool("java"));
        java.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp"]);
        java.arg(class_path(jars)).arg(main);
        java
    }

    fn jar(&self, folder: &Path, arguments: &[&str]) -> Result<()> {
        let mut jar = Command::new(self.jdk.tool("jar"));
        self.run("packing", jar.current_dir(folder).args(arguments))
    }

    /// Runs a tool, and keeps its output only if it fails.
    pub fn run(&self, step: &str, command: &mut Command) -> Result<()> {
        let folder = self.cache.path("");
        let log = tempfile::Builder::new()
            .prefix("setup-")
            .suffix(".log")
            .tempfile_in(&folder)
            .at(&folder)?;
        let output = || File::options().append(true).open(log.path()).at(log.path());
        let status = command
            .stdin(Stdio::null())
            .stdout(output()?)
            .stderr(output()?)
            .status()
            .at(command.get_program().as_ref())?;
        if status.success() {
            return Ok(());
        }
        let text = String::from_utf8_lossy(&fs::read(log.path()).at(log.path())?).into_owned();
        let complaint = text.lines().find(|line| {
            ["ERROR", "error", "Exception"]
                .iter()
                .any(|word| line.contains(word))
        });
        let cause = format!(
            "{step} failed: {}",
            complaint.unwrap_or(&status.to_string())
        );
        let (_, log) = log.keep().map_err(|failure| failure.error).at(&folder)?;
        Err(Error::Setup { cause, log })
    }
}

fn pom() -> &'static [u8] {
    let found = SOURCES.iter().find(|(name, _)| *name == "pom.xml");
    found.map_or(&[], |(_, bytes)| bytes)
}

/// Writes a file, creating the folders above it.
pub fn write_with_folders(file: &Path, bytes: &[u8]) -> Result<()> {
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder).at(folder)?;
    }
    fs::write(file, bytes).at(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_java_sources_compile_without_a_warning() {
        let root = std::env::var_os("REPRISE_CACHE").map(PathBuf::from);
        let root = root.unwrap_or_else(|| dirs::cache_dir().unwrap().join("reprise"));
        let setup = Setup {
            cache: &Cache::open(&root).unwrap(),
            jdk: &Jdk::find(SOURCE_API).unwrap(),
            progress: &|_| {},
        };
        let mut libraries = setup.libraries().unwrap();
        libraries.push(setup.framework(SOURCE_API).unwrap());
        // The framework's jar names annotations that it lacks, and old apps need its deprecated parts.
        let lint = [
            "-Xlint:all,-classfile,-path,-deprecation,-removal",
            "-Werror",
        ];
        let folder = tempfile::tempdir().unwrap();
        if let Err(error) = setup.javac(&libraries, folder.path(), &lint) {
            let Error::Setup { log, .. } = &error else {
                panic!("{error}")
            };
            panic!("{}", fs::read_to_string(log).unwrap());
        }
    }
}
