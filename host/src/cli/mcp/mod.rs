//! The `mcp` command: serves tools to a coding agent, one call at a time, on standard input and output.

mod tools;
mod work;

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use rmcp::ServiceExt;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::flags::Mcp;
use super::output::{Exit, hint, paragraph, plain};
use crate::domain::{Event, Problem};
use tools::{Call, Server};
use work::Project;

/// Of an answer, in characters.
const LONGEST: usize = 8_000;

/// How many warnings an answer gets.
const MOST_WARNINGS: usize = 3;

/// A call on its way from the protocol's threads to the one that does the work.
struct Job {
    call: Call,
    cancelled: CancellationToken,
    steps: mpsc::UnboundedSender<String>,
    /// An error is in words too.
    answer: oneshot::Sender<Result<String, String>>,
}

/// Where the call in hand reports, and the warnings that it has had.
#[derive(Default)]
struct Listener {
    steps: Option<mpsc::UnboundedSender<String>>,
    warnings: Vec<String>,
}

pub async fn serve(flags: &Mcp) -> Result<Exit> {
    let root = flags.path.canonicalize().ok().filter(|root| root.is_dir()).with_context(|| {
        Problem::input(format!("cannot open {}", flags.path.display()), "name the project's folder")
    })?;
    std::env::set_current_dir(&root)?;
    let listener = Arc::new(Mutex::new(Listener::default()));
    let listen = || listener.lock().unwrap_or_else(PoisonError::into_inner);
    let shared = listener.clone();
    let machine = flags.machine.machine(Arc::new(move |event| {
        let Listener { steps, warnings } =
            &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Note(step) => steps.iter().for_each(|steps| _ = steps.send(plain(&step))),
            Event::Warning(text) => warnings.push(format!("warning: {}\n", paragraph(&text, 4))),
            _ => {}
        }
    }));
    let (project, (sender, mut jobs)) =
        (Project::new(root, machine), mpsc::unbounded_channel::<Job>());
    let work = async {
        while let Some(Job { call, cancelled, steps, answer }) = jobs.recv().await {
            *listen() = Listener { steps: Some(steps), warnings: Vec::new() };
            // To drop the work ends the processes that it has started.
            let done = cancelled.run_until_cancelled(Box::pin(project.answer(call))).await;
            let warnings = String::from_iter(
                std::mem::take(&mut *listen()).warnings.into_iter().take(MOST_WARNINGS),
            );
            let _ = answer.send(match done {
                Some(Ok(text)) => Ok(crate::domain::text::clip(&(warnings + &text), LONGEST)),
                Some(Err(error)) => {
                    let hint = hint(&error).map(|hint| format!("\nhint: {}", plain(hint)));
                    Err(format!(
                        "{warnings}{}{}",
                        paragraph(&format!("{error:#}"), 2),
                        hint.unwrap_or_default()
                    ))
                }
                None => Err("cancelled".into()),
            });
        }
    };
    let problem = || {
        Problem::input(
            "no MCP client has spoken",
            "have your agent start `testwright mcp`; see docs/agents.md",
        )
    };
    let running =
        Server::new(sender).serve(rmcp::transport::stdio()).await.with_context(problem)?;
    tokio::select! { ended = running.waiting() => drop(ended?), () = work => {} }
    Ok(Exit::Done)
}
