//! One run of a server, from its start to its exit, with a limit on every wait.

use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reservo_protocol::{Client, ClientError, Link, Revision};
use reservo_transport::Connection;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};
use tokio::time::timeout;

use crate::{Failure, Launch, Problem};

const KEPT_STDERR_BYTES: usize = 4000;

/// Starts the server, connects, lets `talk` use it, and then ends its input and waits for it to exit.
pub(crate) async fn converse<T>(
    launch: &Launch,
    folder: &Path,
    (revision, patience): (Revision, Duration),
    talk: impl AsyncFnOnce(&mut Client<Connection>) -> Result<T, Problem>,
) -> Result<T, Failure> {
    let (mut child, connection) =
        start(launch, folder).map_err(|problem| Failure { problem, stderr: String::new() })?;
    let stderr = Arc::new(Mutex::new(Vec::new()));
    let draining = tokio::spawn(drain(child.stderr.take(), stderr.clone()));
    let outcome = async {
        let conversation = async {
            let mut client = Client::connect(connection, revision).await?;
            Ok::<_, Problem>((talk(&mut client).await?, client.into_link()))
        };
        let (answer, link) = timeout(patience, conversation).await.map_err(|_| Problem::Hangs(patience))??;
        timeout(patience, finish(link, &mut child)).await.map_err(|_| Problem::Lingers(patience))??;
        Ok(answer)
    };
    let problem = match outcome.await {
        Ok(answer) => return Ok(answer),
        Err(problem) => problem,
    };
    // A server that is on its way out gets a moment to say why.
    let _ = timeout(Duration::from_millis(300), draining).await;
    let _ = child.kill().await;
    let stderr = stderr.lock().map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned()).unwrap_or_default();
    Err(Failure { problem, stderr })
}

fn start(launch: &Launch, folder: &Path) -> Result<(Child, Connection), Problem> {
    let is_path = launch.command.contains(std::path::is_separator);
    let mut command = Command::new(if is_path { folder.join(&launch.command) } else { launch.command.clone().into() });
    command
        .args(&launch.args)
        .env_remove("RESERVO_MEMBER")
        .envs(&launch.env)
        .current_dir(folder)
        .stderr(Stdio::piped());
    reservo_transport::launch(&mut command)
        .map_err(|cause| Problem::CannotStart { command: launch.command.clone(), cause })
}

async fn finish(mut link: Connection, child: &mut Child) -> Result<(), Problem> {
    link.close().await.map_err(ClientError::Io)?;
    if let Some(line) = link.receive().await.map_err(ClientError::Io)? {
        return Err(ClientError::NotProtocol(String::from_utf8_lossy(&line).into_owned()).into());
    }
    let status = child.wait().await.map_err(ClientError::Io)?;
    if status.success() {
        Ok(())
    } else {
        Err(Problem::Wrong(format!("at the end of its input, the server ended with {status}")))
    }
}

/// Keeps reading, so that the server never waits for its log to be read.
async fn drain(stderr: Option<tokio::process::ChildStderr>, kept: Arc<Mutex<Vec<u8>>>) -> Option<()> {
    let (mut stderr, mut chunk) = (stderr?, [0; 4096]);
    loop {
        let read = stderr.read(&mut chunk).await.ok().filter(|read| *read > 0)?;
        let mut kept = kept.lock().ok()?;
        kept.extend_from_slice(&chunk[..read]);
        let surplus = kept.len().saturating_sub(KEPT_STDERR_BYTES);
        kept.drain(..surplus);
    }
}
