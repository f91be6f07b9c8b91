//! The `proofhouse` command.

mod batch;
mod catalog_options;
mod check_cache;
mod checked;
mod client;
mod commands;
mod data;
mod discovery;
mod exit;
mod github_options;
mod image_building;
mod inspection;
mod local;
mod login;
mod mail_options;
mod options;
mod scores;
mod signals;
mod telemetry;
mod terminal;
mod worker_options;

use std::process::ExitCode;

use anyhow::Result;
use clap::builder::FalseyValueParser;
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser};
use proofhouse_sandbox::agent;
use tokio::runtime::Runtime;

use commands::{
    attempts, blobs, check, dev, digest, doctor, export, findings, image, index, kernel, mcp, new, serve,
    statements, submissions, submit, token, verify, worker,
};
use exit::NOT_JUDGED;
use login::ServerOptions;
use signals::stop_on_signal;
use telemetry::TelemetryOptions;
use terminal::PUBLICITY;

/// The kernel spends much of its time allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Checks Rocq proofs of named statements, and keeps the table of what is proved.
#[derive(Parser)]
#[command(name = "proofhouse", version, after_help = PUBLICITY)]
enum Command {
    /// Keep a token for a service. It is asked for, or read from standard input
    Login(ServerOptions),
    /// Forget a service's token
    Logout(ServerOptions),
    /// List and search the statements
    Statements(statements::Arguments),
    /// Write the skeleton of a proof
    New(new::Arguments),
    /// Send the proofs in a folder, and wait for their verdicts
    Submit(submit::Arguments),
    /// Score a file of attempts in private, and print pass@k. It resumes where it stopped
    Attempts(attempts::Arguments),
    /// Let a coding agent read statements, try proofs and submit them, over MCP on standard input and output
    Mcp(ServerOptions),
    /// Show a submission, or list the newest
    Status(submissions::Status),
    /// Print what a submission's steps print
    Logs(submissions::Logs),
    /// Cancel a submission
    Cancel(submissions::Cancel),
    /// Check solutions or proofs, with no service running
    Check(check::Arguments),
    /// Run a server, a worker and a private Postgres together
    #[command(mut_arg("catalog", catalog_options::optional))]
    Dev(dev::Arguments),
    /// Serve the API
    #[command(mut_arg("catalog", catalog_options::optional))]
    Serve(serve::Arguments),
    /// Check queued submissions in Docker
    Worker(worker::Arguments),
    /// Render a catalog's tables from what its tree claims, with no compiling
    Index(index::Arguments),
    /// Write a submission's accepted proofs in the repository's layout, ready for a pull request
    Export(export::Arguments),
    /// Reproduce the verdict of a receipt, with no cache
    Verify(verify::Arguments),
    /// Print the digest of a statement's export, with which `verify` needs no catalog and no Docker
    Digest(digest::Arguments),
    /// List and publish findings, as a maintainer
    #[command(subcommand)]
    Findings(findings::Command),
    /// Manage API tokens
    #[command(subcommand)]
    Token(token::Command),
    /// Manage the checker image
    #[command(subcommand)]
    Image(image::Command),
    /// Use our kernel on its own
    #[command(subcommand)]
    Kernel(kernel::Command),
    /// Back up or restore stored files
    #[command(subcommand)]
    Blobs(blobs::Command),
    /// Find out what is missing for submitting or checking
    Doctor(doctor::Arguments),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// What a worker's containers run
    #[command(hide = true)]
    Agent {
        #[arg(long)]
        shared: bool,
    },
    /// What a step of a C library's check runs
    #[command(hide = true)]
    LibraryStep,
}

fn main() -> ExitCode {
    let matches = with_environment(Command::command()).get_matches();
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    // What runs in a container needs no runtime, whose thread for each core could be past the limit on processes.
    match command {
        Command::Agent { shared } => exit_of(agent::serve(shared).map(|()| ExitCode::SUCCESS), false),
        Command::Kernel(kernel::Command::Answer) => exit_of(kernel::answer(), false),
        Command::LibraryStep => exit_of(proofhouse_libraries::carry_out(), false),
        command => Runtime::new().expect("the runtime starts").block_on(run_and_report(command)),
    }
}

async fn run_and_report(command: Command) -> ExitCode {
    if matches!(command, Command::Dev(_) | Command::Serve(_) | Command::Worker(_)) {
        // Linux would keep making huge pages of what the allocator has partly given back, and a busy service would grow.
        let _ = rustix::thread::disable_transparent_huge_pages(true);
    }
    let telemetry = match &command {
        Command::Dev(arguments) => arguments.telemetry.start(Some("dev")),
        Command::Serve(arguments) => arguments.telemetry.start(Some("server")),
        Command::Worker(arguments) => arguments.telemetry.start(Some("worker")),
        _ => TelemetryOptions::default().start(None),
    };
    match telemetry {
        Ok(telemetry) => exit_of(run(command).await, telemetry.logs_json),
        Err(error) => exit_of(Err(error), false),
    }
}

fn exit_of(ended: Result<ExitCode>, logs_json: bool) -> ExitCode {
    ended.unwrap_or_else(|error| {
        if logs_json {
            tracing::error!("{error:#}");
        } else {
            eprintln!("proofhouse: {}", proofhouse_core::printable(&format!("{error:#}")));
        }
        NOT_JUDGED.into()
    })
}

async fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Check(arguments) => return check::run(arguments, stop_on_signal()?).await,
        Command::Verify(arguments) => return verify::run(arguments, stop_on_signal()?).await,
        Command::Index(arguments) => return index::run(&arguments),
        Command::Agent { .. } | Command::LibraryStep | Command::Kernel(kernel::Command::Answer) => {
            unreachable!("they have no runtime")
        }
        Command::Kernel(kernel::Command::Check(arguments)) => {
            return kernel::check(arguments, stop_on_signal()?).await;
        }
        Command::Submit(arguments) => return submit::run(arguments).await,
        Command::Attempts(arguments) => return attempts::run(arguments, stop_on_signal()?).await,
        Command::Status(arguments) => return submissions::status(arguments).await,
        Command::Doctor(arguments) => return doctor::run(arguments).await,
        Command::Login(options) => commands::login::login(options).await,
        Command::Mcp(options) => mcp::run(&options).await,
        Command::Logout(options) => commands::login::logout(&options),
        Command::Statements(arguments) => statements::run(arguments).await,
        Command::New(arguments) => new::run(arguments).await,
        Command::Logs(arguments) => submissions::logs(arguments).await,
        Command::Cancel(arguments) => submissions::cancel(arguments).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "proofhouse", &mut script);
            String::from_utf8(script).map(terminal::write).map_err(Into::into)
        }
        Command::Digest(arguments) => digest::run(arguments, stop_on_signal()?).await,
        Command::Export(arguments) => export::run(arguments).await,
        Command::Dev(arguments) => dev::run(arguments, stop_on_signal()?).await,
        Command::Serve(arguments) => serve::run(arguments, stop_on_signal()?).await,
        Command::Worker(arguments) => worker::run(arguments).await,
        Command::Findings(command) => findings::run(command).await,
        Command::Token(command) => token::run(command).await,
        Command::Blobs(command) => blobs::run(command).await,
        Command::Image(command) => image::run(command).await,
    }
    .map(|()| ExitCode::SUCCESS)
}

/// Lets every flag be given as `PROOFHOUSE_<FLAG>`.
fn with_environment(command: clap::Command) -> clap::Command {
    command.mut_subcommands(with_environment).mut_args(|argument| {
        let Some(flag) = argument.get_long() else { return argument };
        let variable = format!("PROOFHOUSE_{}", flag.to_uppercase().replace('-', "_"));
        let is_switch = matches!(argument.get_action(), ArgAction::SetTrue);
        let argument = argument.env(variable).hide_env_values(true);
        if is_switch { argument.value_parser(FalseyValueParser::new()) } else { argument }
    })
}
