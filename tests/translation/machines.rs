//! Builds test programs, and runs them on ART and, translated, on the JVM.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use reprise::jvm;
use tempfile::TempDir;

use crate::support::{project, run, tool, tool_path};

fn sources(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(project("tests/translation/programs").join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// Java classes, ready for D8 or R8.
pub struct Compiled {
    folder: TempDir,
}

impl Compiled {
    /// Compiles `programs/FOLDER`, with the source of a class `Generated` if there is one.
    pub fn new(programs: &str, generated: Option<&str>) -> Self {
        let folder = TempDir::new().unwrap();
        let mut sources = sources(programs);
        if let Some(text) = generated {
            sources.push(folder.path().join("Generated.java"));
            fs::write(&sources[sources.len() - 1], text).unwrap();
        }
        let options = [
            "-J-XX:TieredStopAtLevel=1",
            "--release",
            "8",
            "-encoding",
            "UTF-8",
            "-g",
            "-d",
        ];
        run(Command::new("javac")
            .args(options)
            .arg(folder.path().join("classes"))
            .args(sources));
        Compiled { folder }
    }

    /// Runs `d8` or `r8`.
    pub fn dex(&self, compiler: &str, options: &[&str]) -> Vec<u8> {
        let path = |name| self.folder.path().join(name);
        let jdk = fs::canonicalize(run(Command::new("which").arg("javac")).trim()).unwrap();
        let mut command = tool(compiler);
        command
            .args(options)
            .arg("--lib")
            .arg(jdk.ancestors().nth(2).unwrap());
        if compiler == "r8" {
            // The generated methods are kept, or R8 would fold them all into `main`.
            let rules = "-keep class Generated { *; }\n-allowaccessmodification\n";
            fs::write(path("rules.pro"), rules).unwrap();
            command.arg("--pg-conf").arg(path("rules.pro"));
        }
        let classes = fs::read_dir(path("classes"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        run(command
            .arg("--output")
            .arg(self.folder.path())
            .args(classes));
        fs::read(path("classes.dex")).unwrap()
    }
}

/// Assembles `programs/FOLDER`.
pub fn assemble(programs: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let out = folder.path().join("classes.dex");
    run(tool("smali")
        .args(["a", "--api", "28", "-o"])
        .arg(&out)
        .args(sources(programs)));
    fs::read(out).unwrap()
}

pub fn on_art(dex: &[u8], main: &str) -> String {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("classes.dex");
    fs::write(&path, dex).unwrap();
    run(tool("art-run").arg("-cp").arg(path).arg(main))
}

/// A translated program.
pub struct Jar {
    folder: TempDir,
}

impl Jar {
    #[track_caller]
    pub fn of(files: &[Vec<u8>]) -> Self {
        let translation = jvm::translate(files).unwrap();
        assert!(
            translation.failures.is_empty(),
            "{:#?}",
            translation.failures
        );
        Jar::from(&translation)
    }

    pub fn from(translation: &jvm::Translation) -> Self {
        let jar = Jar {
            folder: TempDir::new().unwrap(),
        };
        translation
            .write_jar(File::create(jar.path()).unwrap())
            .unwrap();
        jar
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("translated.jar")
    }

    /// `java`, with verification off and this jar and the framework on its class path.
    pub fn java(&self) -> Command {
        let mut java = Command::new("java");
        java.args([
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
        ]);
        java.args(["-XX:+UseSerialGC", "-cp"])
            .current_dir(self.folder.path());
        java.arg(std::env::join_paths([self.path(), tool_path("android")]).unwrap());
        java
    }
}
