//! The server's loop: read, run calls side by side, write.

use std::io;
use std::pin::pin;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use reservo_protocol::{Call, Context, MAX_MESSAGE_BYTES, Reply, Session, Step};
use tokio::io::AsyncWriteExt;

use crate::Connection;
use crate::connection::Writer;
use crate::lines::Lines;

/// Past either bound the server stops reading, and the client waits.
const MAX_CALLS: usize = 256;
const MAX_UNSENT_BYTES: usize = 256 * 1024;
/// So much is sent while more requests wait, so that the client works on it meanwhile.
const EARLY_WRITE_BYTES: usize = 8 * 1024;
/// How long a server that was told to stop keeps trying to answer what it has read.
const STOP_GRACE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Outbox {
    calls: FuturesUnordered<Call>,
    unsent: Vec<u8>,
}

impl Outbox {
    fn has_room(&self) -> bool {
        self.calls.len() < MAX_CALLS && self.unsent.len() < MAX_UNSENT_BYTES
    }

    fn queue(&mut self, reply: &Reply) {
        reply.write_to(&mut self.unsent);
        self.unsent.push(b'\n');
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Nothing => {}
            Step::Reply(reply) => self.queue(&reply),
            // The first poll starts calls in the order of their arrival, and many need no second.
            Step::Call(mut call) => match (&mut call).now_or_never() {
                Some(reply) => self.queue(&reply),
                None => self.calls.push(call),
            },
            Step::Cancel(id) => {
                self.calls = std::mem::take(&mut self.calls).into_iter().filter(|call| !call.answers(&id)).collect();
            }
        }
    }
}

impl Connection {
    /// Serves a session until the input ends or `stop` completes, and answers what it has read by then.
    ///
    /// A client that closes its end is a normal way to finish.
    ///
    /// # Errors
    ///
    /// Any other failure to read or write.
    pub async fn serve<C: Context>(self, session: Session<C>, stop: impl Future<Output = ()>) -> io::Result<()> {
        use io::ErrorKind::{BrokenPipe, ConnectionReset};
        match self.exchange(session, stop).await {
            Err(error) if matches!(error.kind(), BrokenPipe | ConnectionReset) => Ok(()),
            outcome => outcome,
        }
    }

    async fn exchange<C: Context>(mut self, mut session: Session<C>, stop: impl Future<Output = ()>) -> io::Result<()> {
        let (mut lines, mut outbox) = (Lines::new(MAX_MESSAGE_BYTES), Outbox::default());
        let mut is_flushed = true;
        let mut stop = pin!(stop.fuse());
        let mut give_up = pin!(futures_util::future::Fuse::terminated());
        loop {
            while outbox.has_room()
                && let Some(line) = lines.next()
            {
                outbox.take(session.receive(line));
                if outbox.unsent.len() >= EARLY_WRITE_BYTES
                    && let Some(written) = self.writer.write(&outbox.unsent).now_or_never()
                {
                    is_flushed = false;
                    outbox.unsent.drain(..written?);
                }
            }
            if lines.has_ended() && outbox.calls.is_empty() && is_flushed && outbox.unsent.is_empty() {
                return Ok(());
            }
            let wants_input = !lines.has_ended() && outbox.has_room();
            tokio::select! {
                // Finished calls come first, so that one write carries all of their replies.
                biased;
                Some(reply) = outbox.calls.next() => {
                    outbox.queue(&reply);
                    while let Some(Some(reply)) = outbox.calls.next().now_or_never() {
                        outbox.queue(&reply);
                    }
                }
                written = write_or_flush(&mut self.writer, &outbox.unsent), if !is_flushed || !outbox.unsent.is_empty() => {
                    is_flushed = outbox.unsent.is_empty();
                    outbox.unsent.drain(..written?);
                }
                () = &mut stop => {
                    lines.stop();
                    give_up.set(tokio::time::sleep(STOP_GRACE).fuse());
                }
                () = &mut give_up => return Ok(()),
                read = lines.fill(&mut self.reader), if wants_input => read?,
            }
        }
    }
}

async fn write_or_flush(writer: &mut Writer, bytes: &[u8]) -> io::Result<usize> {
    if bytes.is_empty() {
        return writer.flush().await.map(|()| 0);
    }
    match writer.write(bytes).await? {
        0 => Err(io::ErrorKind::WriteZero.into()),
        written => Ok(written),
    }
}
