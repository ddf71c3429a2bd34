//! The real binary as a shared service on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Home, Host};

/// Dropping it kills it.
pub struct Service {
    pub child: Child,
    pub url: String,
    agent: ureq::Agent,
    log: Mutex<mpsc::Receiver<String>>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub body: String,
}

impl Answer {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{self:?}"))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

impl Service {
    pub fn start(home: &Home, options: &[&str]) -> Self {
        Self::start_command(home.command(&[&["serve", "--http", "127.0.0.1:0"], options].concat()))
    }

    pub fn start_command(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let url = log.find_map(|line| Some(line.strip_prefix("listening on ")?.to_owned())).unwrap();
        let (lines, later_lines) = mpsc::channel();
        std::thread::spawn(move || log.for_each(|line| _ = lines.send(line)));
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_idle_connections_per_host(100);
        Self { child, url, agent: config.max_idle_connections(100).build().new_agent(), log: later_lines.into() }
    }

    /// Waits for the next line of its log.
    pub fn next_log_line(&self) -> String {
        self.log.lock().unwrap().recv_timeout(Duration::from_secs(20)).unwrap()
    }

    /// The error is a connection that failed.
    pub fn try_send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<Answer, ureq::Error> {
        let request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let (head, mut body) = self.agent.run(request.body(body).unwrap())?.into_parts();
        Ok(Answer { status: head.status.as_u16(), headers: head.headers, body: body.read_to_string()? })
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> Answer {
        self.try_send("GET", path.trim_start_matches(&self.url), headers, "").unwrap()
    }

    pub fn try_post(&self, token: &str, headers: &[(&str, &str)], body: &str) -> Result<Answer, ureq::Error> {
        let bearer = format!("Bearer {token}");
        self.try_send(
            "POST",
            "/mcp",
            &[&[("authorization", &*bearer), ("content-type", "application/json")], headers].concat(),
            body,
        )
    }

    pub fn post(&self, token: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        self.try_post(token, headers, body).unwrap()
    }

    /// Opens a connection of its own, and sends this text on it.
    pub fn send_raw(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    /// The head of a POST, which promises a body of this length.
    pub fn post_head(token: &str, headers: &[(&str, &str)], length: usize) -> String {
        let more: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let usual = format!("host: localhost\r\nauthorization: Bearer {token}\r\ncontent-type: application/json");
        format!("POST /mcp HTTP/1.1\r\n{usual}\r\n{more}content-length: {length}\r\n\r\n")
    }

    /// Sends only the head, and asks to be told when the body is wanted. The answer ends the connection.
    pub fn begin_post(&self, token: &str, length: usize) -> TcpStream {
        self.send_raw(&Self::post_head(token, &[("expect", "100-continue"), ("connection", "close")], length))
    }

    /// A request of the handshake era.
    pub fn line(method: &str, params: Value) -> String {
        json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
    }

    pub fn tool_line(tool: &str, arguments: Value) -> String {
        Self::line("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn call(&self, token: &str, tool: &str, arguments: Value) -> Value {
        Host::body(&self.post(token, &[], &Self::tool_line(tool, arguments)).json())
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Home {
    /// Saves a member, and gives a new token for them.
    pub fn invite(&self, email: &str, role: &str) -> String {
        self.call("save_member", json!({ "email": email, "role": role }));
        self.run(&["token", "create", email]).success().trim().to_owned()
    }
}
