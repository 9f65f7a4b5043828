//! `reprise export`: writes a trace for another program.

use std::path::{Path, PathBuf};

use reprise::report::{self, Format, Sink};
use reprise::session::Cache;
use serde_json::json;
use tempfile::TempDir;

use super::console::count;
use super::failure::{check_distinct, check_writable, place};
use super::{Console, Done, Failure, Status, show};

/// Write a trace, or one of its channels, in another program's format
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    reprise export crash.trace --format perfetto -o crash.pftrace\n  \
    reprise export crash.trace --format maestro -o flow.yaml\n  \
    reprise export scan.trace --format png -o frames/")]
pub struct Arguments {
    /// The trace to export
    trace: PathBuf,
    /// What to write
    #[arg(short, long, value_enum, ignore_case = true)]
    format: Format,
    /// The file to write; for `png`, a new or empty folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

struct Files<'a> {
    arguments: &'a Arguments,
    /// The folder, until it is whole.
    draft: Option<TempDir>,
    written: Vec<PathBuf>,
    omitted: Vec<String>,
}

impl Files<'_> {
    fn write(&mut self, path: PathBuf, content: &[u8]) -> Result<(), Failure> {
        check_distinct(&path, [&self.arguments.trace])?;
        check_writable(&path)?;
        place(&path, content).map(|()| self.written.push(path))
    }
}

impl Sink for Files<'_> {
    type Error = Failure;

    fn file(&mut self, content: &[u8]) -> Result<(), Failure> {
        self.write(self.arguments.output.clone(), content)
    }

    fn sibling(&mut self, extension: &str, content: &[u8]) -> Result<(), Failure> {
        self.write(self.arguments.output.with_extension(extension), content)
    }

    fn member(&mut self, name: &str, content: &[u8]) -> Result<(), Failure> {
        let folder = &self.arguments.output;
        let draft = self.draft.take().map_or_else(|| draft_of(folder), Ok)?;
        self.written.push(folder.join(name));
        place(&self.draft.insert(draft).path().join(name), content)
    }

    fn omit(&mut self, what: String) {
        self.omitted.push(what);
    }
}

fn draft_of(folder: &Path) -> Result<TempDir, Failure> {
    if folder.exists() && !folder.read_dir().is_ok_and(|mut it| it.next().is_none()) {
        let cause = format!("{} exists, and is not an empty folder", folder.display());
        return Err(Failure::new(cause, "name a new folder for the frames"));
    }
    let parent = Path::new(".").join(folder.parent().unwrap_or(folder));
    tempfile::tempdir_in(parent).map_err(|cause| Failure::unwritable(folder, cause))
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let trace = console.masked(show::read(&Cache::for_user()?, &arguments.trace, console)?);
    let output = &arguments.output;
    let mut files = Files {
        arguments: &arguments,
        draft: None,
        written: Vec::new(),
        omitted: Vec::new(),
    };
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    report::export(&trace, arguments.format, &stem, &mut files)?;
    let written = Vec::from_iter(files.written.iter().map(|it| it.to_string_lossy()));
    if let Some(draft) = &files.draft {
        std::fs::rename(draft, output).map_err(|cause| Failure::unwritable(output, cause))?;
        let frames = count(written.len(), "frame");
        console.say(format_args!("Wrote {frames} to {}", output.display()));
    } else {
        console.say(format_args!("Wrote {}", written.join(", ")));
    }
    (files.omitted.iter()).for_each(|what| console.warn(format_args!("left out: {what}")));
    let result =
        json!({"output": output.to_string_lossy(), "files": written, "omitted": files.omitted});
    Ok((Status::AsExpected, result))
}
