//! The real binary, in a scratch home folder and a cleared environment.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_reservo-under-test");

pub struct Home {
    folder: tempfile::TempDir,
    pub database: String,
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.stdin(Stdio::null()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    #[track_caller]
    pub fn failure(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{self:?}");
        self.stderr
    }
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { database: folder.path().join("venue.db").to_str().unwrap().into(), folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(BINARY, arguments)
    }

    pub fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder.path()).env_clear();
        command.env("HOME", self.folder.path()).env("TZ", "Asia/Tokyo").env("RESERVO_DATABASE", &self.database);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        Output::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.run(&["call", tool, &arguments.to_string()]).success()).unwrap()
    }

    pub fn serve(&self) -> Host {
        Host::start(&mut self.command(&[]))
    }

    #[track_caller]
    pub fn apply(&self, venue: &str) {
        self.write("venue.toml", venue);
        self.run(&["venue", "apply", "venue.toml"]).success();
    }
}

/// A running server, spoken to statelessly. Dropping it kills it.
pub struct Host {
    pub child: Child,
    pub input: Option<ChildStdin>,
    pub output: BufReader<ChildStdout>,
}

impl Host {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { input: child.stdin.take(), output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn line(id: u32, method: &str, params: Value) -> String {
        let meta = json!({ "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        } });
        format!("{}\n", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": super::with(params, meta) }))
    }

    pub fn tool_line(id: u32, tool: &str, arguments: Value) -> String {
        Self::line(id, "tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn send(&mut self, text: &str) -> std::io::Result<()> {
        self.input.as_mut().unwrap().write_all(text.as_bytes())
    }

    /// `None` once the output has ended.
    pub fn receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.ends_with('\n').then(|| serde_json::from_str(&line).unwrap())
    }

    /// The JSON of a tool's result or refusal.
    pub fn body(reply: &Value) -> Value {
        serde_json::from_str(super::text(&reply["result"]["content"][0]["text"])).unwrap()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.send(&Self::tool_line(1, tool, arguments)).unwrap();
        Self::body(&self.receive().unwrap())
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
