//! Cuts a byte stream into lines, in bounded memory.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt};

const READ_BYTES: usize = 64 * 1024;

/// A half-read line lives here, so a cancelled read loses nothing.
pub(crate) struct Lines {
    buffer: Vec<u8>,
    /// Where the next line starts.
    start: usize,
    /// No newline stands between `start` and this.
    searched: usize,
    max_bytes: usize,
    skipping: bool,
    ended: bool,
}

impl Lines {
    pub(crate) fn new(max_bytes: usize) -> Self {
        Self { buffer: Vec::new(), start: 0, searched: 0, max_bytes, skipping: false, ended: false }
    }

    /// The next line that is not blank. One that passes the limit is given at once, cut somewhere past the limit, and
    /// the rest of it is dropped as it arrives.
    pub(crate) fn next(&mut self) -> Option<&[u8]> {
        loop {
            let newline = memchr::memchr(b'\n', &self.buffer[self.searched..]).map(|offset| self.searched + offset);
            let line = self.start..newline.unwrap_or(self.buffer.len());
            self.searched = newline.map_or(line.end, |newline| newline + 1);
            let is_due = newline.is_some() || self.skipping || self.ended || line.len() > self.max_bytes;
            if !is_due || self.start == self.buffer.len() {
                return None;
            }
            self.start = self.searched;
            let was_skipping = std::mem::replace(&mut self.skipping, newline.is_none());
            if !was_skipping && !self.buffer[line.clone()].trim_ascii().is_empty() {
                return Some(&self.buffer[line]);
            }
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.ended
    }

    /// Takes no more input, and forgets a line that is only half there.
    pub(crate) fn stop(&mut self) {
        let whole = memchr::memrchr(b'\n', &self.buffer).map_or(0, |newline| newline + 1).max(self.start);
        self.buffer.truncate(whole);
        self.searched = self.start;
        self.ended = true;
    }

    pub(crate) async fn fill(&mut self, reader: &mut (impl AsyncRead + Unpin)) -> io::Result<()> {
        self.buffer.drain(..self.start);
        self.searched -= std::mem::take(&mut self.start);
        self.buffer.reserve(READ_BYTES);
        self.ended = reader.read_buf(&mut self.buffer).await? == 0;
        Ok(())
    }
}
