//! The `reprise` command.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
