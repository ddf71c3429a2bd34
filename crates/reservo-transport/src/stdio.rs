//! The process's own stdin and stdout.
//!
//! Pipes and sockets, which is what hosts hand over, are polled directly. Files, terminals and Windows go through
//! tokio's blocking threads, which cost several times as much for each message.

use std::io;

use reservo_protocol::{Context, Session};

use crate::Connection;
use crate::connection::{Reader, Writer};

/// Serves MCP on stdin and stdout until the input ends, the output closes or the process is told to stop.
///
/// It runs a single-threaded runtime of its own, inside which `session` is called.
///
/// # Errors
///
/// If the streams cannot be set up, read or written.
pub fn serve_stdio<C: Context>(session: impl FnOnce() -> Session<C>) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let stop = termination()?;
        #[cfg(unix)]
        let _modes = unix::Modes::remember()?;
        let (reader, writer) = polled()?;
        let reader = reader.unwrap_or_else(|| Box::new(tokio::io::stdin()));
        let writer = writer.unwrap_or_else(|| Box::new(tokio::io::stdout()));
        Connection::boxed(reader, writer).serve(session(), stop).await
    });
    // A blocking read of stdin cannot be interrupted, so its thread is not waited for.
    runtime.shutdown_background();
    outcome
}

/// Completes on SIGTERM or Ctrl-C.
///
/// # Errors
///
/// If the signal handlers cannot be installed.
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut terminate, mut interrupt) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?)
    };
    #[cfg(windows)]
    let (mut terminate, mut interrupt) = (tokio::signal::windows::ctrl_close()?, tokio::signal::windows::ctrl_c()?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(unix)]
fn polled() -> io::Result<(Option<Reader>, Option<Writer>)> {
    use tokio::net::unix::pipe::{Receiver, Sender};
    use unix::Stream;

    let reader: Option<Reader> = match Stream::of(io::stdin())? {
        Stream::Pipe(pipe) => Some(Box::new(Receiver::from_owned_fd(pipe)?)),
        Stream::Socket(socket) => Some(Box::new(socket)),
        Stream::Other => None,
    };
    let writer: Option<Writer> = match Stream::of(io::stdout())? {
        Stream::Pipe(pipe) => Some(Box::new(Sender::from_owned_fd(pipe)?)),
        Stream::Socket(socket) => Some(Box::new(socket)),
        Stream::Other => None,
    };
    Ok((reader, writer))
}

#[cfg(not(unix))]
fn polled() -> io::Result<(Option<Reader>, Option<Writer>)> {
    Ok((None, None))
}

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::fd::{AsFd, OwnedFd};

    use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};
    use tokio::net::UnixStream;

    pub(super) enum Stream {
        Pipe(OwnedFd),
        Socket(UnixStream),
        Other,
    }

    impl Stream {
        pub(super) fn of(standard: impl AsFd) -> io::Result<Self> {
            let copy = standard.as_fd().try_clone_to_owned()?;
            Ok(match FileType::from_raw_mode(fstat(&copy)?.st_mode) {
                FileType::Fifo => Self::Pipe(copy),
                FileType::Socket => {
                    let socket = std::os::unix::net::UnixStream::from(copy);
                    socket.set_nonblocking(true)?;
                    Self::Socket(UnixStream::from_std(socket)?)
                }
                _ => Self::Other,
            })
        }
    }

    /// Non-blocking mode is shared with whoever else holds the descriptor, so it is put back on the way out.
    pub(super) struct Modes {
        stdin: OFlags,
        stdout: OFlags,
    }

    impl Modes {
        pub(super) fn remember() -> io::Result<Self> {
            Ok(Self { stdin: fcntl_getfl(io::stdin())?, stdout: fcntl_getfl(io::stdout())? })
        }
    }

    impl Drop for Modes {
        fn drop(&mut self) {
            let _ = fcntl_setfl(io::stdin(), self.stdin);
            let _ = fcntl_setfl(io::stdout(), self.stdout);
        }
    }
}
