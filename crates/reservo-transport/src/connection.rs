use std::io;
use std::process::Stdio;

use async_trait::async_trait;
use reservo_protocol::Link;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::process::{Child, Command};

use crate::lines::Lines;

const CHANNEL_BYTES: usize = 256 * 1024;
/// Results may be far longer than requests.
const MAX_REPLY_BYTES: usize = 64 << 20;

pub(crate) type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub(crate) type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// One end of a two-way byte stream.
pub struct Connection {
    pub(crate) reader: Reader,
    pub(crate) writer: Writer,
    replies: Lines,
}

impl Connection {
    /// A connection over any pair of streams.
    pub fn new(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Self {
        Self::boxed(Box::new(reader), Box::new(writer))
    }

    pub(crate) fn boxed(reader: Reader, writer: Writer) -> Self {
        Self { reader, writer, replies: Lines::new(MAX_REPLY_BYTES) }
    }
}

/// The two ends of an in-process channel.
pub fn channel() -> (Connection, Connection) {
    let end = |stream| {
        let (reader, writer) = tokio::io::split(stream);
        Connection::new(reader, writer)
    };
    let (one, other) = tokio::io::duplex(CHANNEL_BYTES);
    (end(one), end(other))
}

/// Starts a server and connects to its stdin and stdout. Dropping the child kills it.
pub fn launch(command: &mut Command) -> io::Result<(Child, Connection)> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
    let (stdout, stdin) = child.stdout.take().zip(child.stdin.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    Ok((child, Connection::new(stdout, stdin)))
}

#[async_trait]
impl Link for Connection {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        self.writer.write_all(&[message, b"\n"].concat()).await?;
        self.writer.flush().await
    }

    async fn receive(&mut self) -> io::Result<Option<Vec<u8>>> {
        loop {
            if let Some(line) = self.replies.next() {
                return Ok(Some(line.to_vec()));
            }
            if self.replies.has_ended() {
                return Ok(None);
            }
            self.replies.fill(&mut self.reader).await?;
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        // A socket ends by being shut down, a pipe only by being dropped.
        std::mem::replace(&mut self.writer, Box::new(tokio::io::sink())).shutdown().await
    }
}
