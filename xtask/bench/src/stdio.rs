//! A lean blocking client, so that the server's time is what gets measured.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

/// Sends one request, and gives the reply.
pub(crate) trait Exchange {
    fn exchange(&mut self, request: &[u8]) -> Result<&[u8]>;
}

pub(crate) fn tool_request(id: usize, tool: &str, arguments: &Value) -> Vec<u8> {
    let request = json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
    format!("{request}\n").into_bytes()
}

/// A process that ends when this is dropped.
pub(crate) struct Running(pub Child);

impl Running {
    pub(crate) fn megabytes(&self, measure: &str) -> Option<f64> {
        megabytes(self.0.id(), measure)
    }
}

/// `VmRSS` for now, or `VmHWM` for the most so far. Only Linux tells.
pub(crate) fn megabytes(process: u32, measure: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes: f64 =
        status.lines().find(|line| line.starts_with(measure))?.split_whitespace().nth(1)?.parse().ok()?;
    Some(kilobytes / 1024.0)
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) struct StdioClient {
    pub server: Running,
    pub input: Box<dyn Write>,
    pub output: BufReader<Box<dyn Read>>,
    line: Vec<u8>,
}

impl StdioClient {
    pub(crate) fn over_pipes(mut command: Command) -> Result<Self> {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot start the server")?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        Self::shake_hands(child, Box::new(input), Box::new(output))
    }

    /// As hosts that run on Node connect.
    #[cfg(unix)]
    pub(crate) fn over_sockets(mut command: Command) -> Result<Self> {
        use std::os::fd::OwnedFd;
        use std::os::unix::net::UnixStream;

        let ((input, their_input), (output, their_output)) = (UnixStream::pair()?, UnixStream::pair()?);
        let child = command.stdin(OwnedFd::from(their_input)).stdout(OwnedFd::from(their_output)).spawn()?;
        drop(command);
        Self::shake_hands(child, Box::new(input), Box::new(output))
    }

    #[cfg(not(unix))]
    pub(crate) fn over_sockets(_: Command) -> Result<Self> {
        anyhow::bail!("socket pairs need Unix")
    }

    fn shake_hands(child: Child, input: Box<dyn Write>, output: Box<dyn Read>) -> Result<Self> {
        let mut client =
            Self { server: Running(child), input, output: BufReader::with_capacity(1 << 18, output), line: Vec::new() };
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } });
        client.exchange(
            format!("{}\n", json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello })).as_bytes(),
        )?;
        client.input.write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")?;
        Ok(client)
    }

    pub(crate) fn next_line(&mut self) -> Result<&[u8]> {
        self.line.clear();
        ensure!(self.output.read_until(b'\n', &mut self.line)? > 0, "the server closed its output");
        Ok(&self.line)
    }
}

impl Exchange for StdioClient {
    fn exchange(&mut self, request: &[u8]) -> Result<&[u8]> {
        self.input.write_all(request)?;
        self.next_line()
    }
}
