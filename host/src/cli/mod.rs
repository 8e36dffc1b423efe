//! Reads the command line, runs the command, and chooses the exit code.

mod check;
mod doctor;
mod eval;
mod flags;
mod gaps;
mod mcp;
mod members;
mod mutate;
mod output;
mod plugin;
mod progress;
mod review;
mod sharing;
mod stored;
mod summary;
mod validate;

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::domain::{Event, Progress};
use crate::run::{self, Ended, Summary, Workspace};
use flags::{Command, Explore, Flags, Generate, Installing};
use output::{Exit, nearby, plain, print, print_json};

pub fn main() -> ExitCode {
    let flags = Flags::read();
    let progress = progress::progress(flags.verbose, flags.quiet);
    // The run is one task on this thread. The workers are for plugins, sockets and signals.
    let result = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()
        .map_err(Into::into)
        .and_then(|runtime| {
            let result = runtime.block_on(dispatch(flags.command, progress.clone()));
            runtime.shutdown_background();
            result
        });
    progress(Event::Ended);
    ExitCode::from(result.unwrap_or_else(|error| output::report(&error)) as u8)
}

async fn dispatch(command: Command, progress: Progress) -> Result<Exit> {
    let interrupt = watch_signals()?;
    let finished = match command {
        Command::Generate(flags) if !flags.dry_run => {
            Some(generate(&flags, progress, &interrupt).await)
        }
        Command::Eval(flags) => Some(eval::eval(&flags, progress, &interrupt).await),
        other => interrupt.run_until_cancelled(answer(other, progress)).await,
    };
    finished.unwrap_or(Ok(Exit::Interrupted))
}

/// The commands that have nothing to save when they are interrupted.
async fn answer(command: Command, progress: Progress) -> Result<Exit> {
    match command {
        Command::Generate(flags) => dry_run(&flags, progress).await,
        Command::Explore(flags) => explore(&flags, progress).await,
        Command::Validate(flags) => validate::validate(&flags, progress).await,
        Command::Mutate(flags) => mutate::mutate(&flags, progress).await,
        Command::Review(flags) => review::review(&flags, progress).await,
        Command::Check(flags) => check::check(&flags, progress).await,
        Command::Mcp(flags) => mcp::serve(&flags).await,
        Command::Eval(_) => unreachable!("it has work to save"),
        Command::Report(flags) => stored::report(&flags, progress).await,
        Command::Merge(flags) => {
            let summary =
                run::merge(flags.order(), &flags.shards, &flags.machine.machine(progress)).await?;
            conclude(&summary, flags.json)
        }
        Command::Export(flags) => stored::export(&flags),
        Command::Clean(flags) => stored::clean(&flags),
        Command::Doctor(flags) => doctor::doctor(&flags, progress).await,
        Command::Plugin(flags) => plugin::plugin(flags.command, &flags.cache.desk(progress)?).await,
        Command::Add { reference, grant, installing: Installing { package, cache } } => {
            let added = cache.desk(progress)?.add(&package, &reference, &grant.consent()).await?;
            sharing::announce("Added", &added)
        }
        Command::Update { names, grant, installing: Installing { package, cache } } => {
            let changed = cache.desk(progress)?.update(&package, &names, &grant.consent()).await?;
            sharing::announce("Updated", &changed)
        }
        Command::Remove { name, installing: Installing { package, cache } } => {
            cache.desk(progress)?.remove(&package, &name).await?;
            print(&format!("Removed {}\n", plain(&name)))?;
            Ok(Exit::Done)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Flags::command(), "testwright", &mut script);
            print(&String::from_utf8(script)?)?;
            Ok(Exit::Done)
        }
    }
}

/// The first signal asks for a clean stop, and the second ends the process.
fn watch_signals() -> Result<CancellationToken> {
    let (mut interrupts, mut terminations) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let interrupt = CancellationToken::new();
    let token = interrupt.clone();
    tokio::spawn(async move {
        let mut next =
            async || tokio::select! { _ = interrupts.recv() => (), _ = terminations.recv() => () };
        next().await;
        token.cancel();
        // `timeout` and npx pass one signal on twice.
        let _ = tokio::time::timeout(std::time::Duration::from_millis(300), async {
            loop {
                next().await
            }
        })
        .await;
        next().await;
        std::process::exit(Exit::Interrupted as i32);
    });
    Ok(interrupt)
}

async fn dry_run(flags: &Generate, progress: Progress) -> Result<Exit> {
    let (order, machine) = (flags.order(), &flags.machine.machine(progress));
    let prompts = match Workspace::find(&flags.path, machine).await? {
        Some(workspace) => workspace.first_prompts(&order, machine).await?,
        None => run::first_prompts(order, machine).await?,
    };
    if flags.json {
        print_json(&serde_json::json!({ "prompts": prompts }))?;
        return Ok(Exit::Done);
    }
    for run::FirstPrompt { function, messages } in prompts {
        for message in messages {
            let role = format!("{:?}", message.role).to_lowercase();
            let lines = message
                .text
                .lines()
                .map(|line| format!("  {}\n", plain(&line.replace('\t', "  "))));
            print(&format!("{} ({role})\n{}\n", plain(&function), lines.collect::<String>()))?;
        }
    }
    Ok(Exit::Done)
}

async fn generate(
    flags: &Generate,
    progress: Progress,
    interrupt: &CancellationToken,
) -> Result<Exit> {
    let (order, machine) = (flags.order(), &flags.machine.machine(progress));
    let (exit, error) = if let Some(workspace) = Workspace::find(&flags.path, machine).await? {
        let Ended { summary, error } = workspace.generate(&order, machine, interrupt).await?;
        (summary.map(|joint| members::conclude(joint, flags.json)).transpose()?, error)
    } else {
        let Ended { summary, error } = run::generate(order, machine, interrupt).await?;
        (summary.map(|summary| conclude(&summary, flags.json)).transpose()?, error)
    };
    error.map_or(Ok(exit.filter(|_| !interrupt.is_cancelled()).unwrap_or(Exit::Interrupted)), Err)
}

fn conclude(summary: &Summary, as_json: bool) -> Result<Exit> {
    if as_json {
        print_json(summary)?;
    } else {
        print(&summary::describe(summary, nearby(&summary.root)))?;
    }
    Ok(exit_for(summary))
}

fn exit_for(summary: &Summary) -> Exit {
    let regressed = summary.regressions.iter().any(|regression| !regression.removed);
    if regressed || summary.is_fruitless() || !summary.unmet_gates.is_empty() {
        Exit::GateNotMet
    } else if summary.unchecked.iter().any(|check| check.started) {
        Exit::BadEnvironment
    } else {
        Exit::Done
    }
}

async fn explore(flags: &Explore, progress: Progress) -> Result<Exit> {
    let (given, machine) = (flags.targets.settings(), &flags.machine.machine(progress));
    let functions = match Workspace::find(&flags.path, machine).await? {
        Some(workspace) => workspace.explore(&given, machine).await?,
        None => run::explore(&flags.path, given, machine).await?,
    };
    if flags.json {
        print_json(&serde_json::json!({ "functions": functions }))?;
        return Ok(Exit::Done);
    }
    let lines = functions.iter().map(|function| {
        // A receiver stands before the name, in brackets of its own.
        let named = format!(") {}", function.path.rsplit('.').next().unwrap_or_default());
        let signature =
            function.signature.split_once(&named).map_or(&*function.signature, |(_, rest)| rest);
        let parameters = signature.find(['(', '<']).map_or("", |start| &signature[start..]);
        let place = match (&function.alias_of, &function.location) {
            (Some(first), _) => format!("  same as {first}"),
            (_, Some(span)) => format!("  {}:{}", span.path, span.first_line),
            _ => String::new(),
        };
        plain(&format!("{}{parameters}{place}", function.path)) + "\n"
    });
    print(&lines.collect::<String>())?;
    Ok(Exit::Done)
}
