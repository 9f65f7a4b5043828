//! Translates DEX files into JVM classes, for a JVM 17 or later that runs with verification off.
//!
//! The translation is literal, one instruction at a time, and never tries to recover the Java that
//! the code came from. So it does not matter what an optimiser has done, as long as ART accepts it.
//! It writes no stack maps, but HotSpot's collector and compilers infer types for themselves, so
//! each register gets a separate JVM local for each kind of value that it holds.
//!
//! Limits: a method over the JVM's 64 KB is split, unless it also holds monitors; a class can have
//! at most 65,535 constants; line numbers wrap at 65,536; and reflection sees neither records,
//! sealed classes nor the `synchronized` modifier.

mod analysis;
mod annotations;
mod class;
mod code;
mod constants;
mod nesting;
mod program;

use std::io::{self, Seek, Write};

use rayon::prelude::*;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::dex::{self, Dex};
use program::Program;

/// One JVM class.
#[derive(Clone, Debug)]
pub struct Class {
    /// Its internal name, such as `a/b/C`.
    pub name: String,
    /// Its class file.
    pub bytes: Vec<u8>,
}

/// An app's classes, with the few that the translator adds under `reprise/jvm/`.
#[derive(Clone, Debug, Default)]
pub struct Translation {
    /// The classes, in the order of their definitions.
    pub classes: Vec<Class>,
    /// What could not be translated. Such a class is absent, and such a method throws a
    /// `VerifyError` whose message starts with [`UNTRANSLATED`].
    pub failures: Vec<Failure>,
}

/// How the message starts when a method that could not be translated is called.
pub const UNTRANSLATED: &str = "Reprise could not translate ";

/// A class or method that could not be translated.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{UNTRANSLATED}{item}: {cause}")]
pub struct Failure {
    /// The class or method, as smali names it.
    pub item: String,
    /// The reason.
    pub cause: Cause,
}

/// Why a class or method could not be translated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// It could not be read.
    #[error(transparent)]
    Dex(#[from] dex::Error),
    /// Android's verifier would reject it too.
    #[error("its code is invalid: {0}")]
    Invalid(&'static str),
    /// It passes a limit of the JVM.
    #[error("it is too large for a JVM ({0}); use a phone")]
    TooLarge(&'static str),
}

type Result<T, E = Cause> = std::result::Result<T, E>;

/// Translates all the DEX files of an app, given in class path order. A class's first definition wins.
pub fn translate(files: &[impl AsRef<[u8]> + Sync]) -> dex::Result<Translation> {
    let files = files.par_iter().map(|file| Dex::parse(file.as_ref()));
    let files: Vec<Dex> = files.collect::<dex::Result<_>>()?;
    let program = Program::new(&files);
    let translate = |definition: &program::Definition| {
        let mut failures = Vec::new();
        let class = class::translate(&program, *definition, &mut failures).map_err(|cause| {
            failures.push(Failure {
                item: definition.descriptor().into(),
                cause,
            });
        });
        (class.ok(), failures)
    };
    let (classes, failures): (Vec<_>, Vec<_>) =
        program.definitions().par_iter().map(translate).unzip();
    let added = program
        .undecided_owners()
        .filter_map(|owner| code::interface_test(owner).ok());
    Ok(Translation {
        classes: classes.into_iter().flatten().chain(added).collect(),
        failures: failures.into_iter().flatten().collect(),
    })
}

impl Translation {
    /// Writes the classes as an uncompressed jar.
    pub fn write_jar(&self, out: impl Write + Seek) -> io::Result<()> {
        let mut jar = ZipWriter::new(out);
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for class in &self.classes {
            jar.start_file(format!("{}.class", class.name), options)?;
            jar.write_all(&class.bytes)?;
        }
        jar.finish()?.flush()
    }
}
