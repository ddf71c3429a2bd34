//! A running shared service, and a small client for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use crate::dataset::{Dataset, email};
use crate::stdio::{Exchange, Running};

pub(crate) struct Service {
    pub process: Running,
    address: String,
    pub staff: String,
    pub members: Vec<String>,
}

impl Service {
    /// It logs each request, as it does by default.
    pub(crate) fn start(dataset: &Dataset, options: &[&str]) -> Result<Self> {
        dataset.run(&["call", "save_member", &format!("email={}", email(0)), "role=staff"])?;
        let staff = dataset.run(&["token", "create", &email(0)])?.trim().to_owned();
        let invitations = dataset.run(&["token", "create", "--all"])?;
        let members =
            invitations.lines().skip(1).filter_map(|line| line.split(',').nth(2)).map(str::to_owned).collect();
        let mut command = dataset.command(&[&["serve", "--http", "127.0.0.1:0"], options].concat());
        let mut process = Running(command.stderr(Stdio::piped()).spawn()?);
        let mut log = BufReader::new(process.0.stderr.take().context("no stderr")?);
        let mut line = String::new();
        log.read_line(&mut line)?;
        std::thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
        let address = line.trim().strip_prefix("listening on http://").with_context(|| line.clone())?.to_owned();
        Ok(Self { process, address, staff, members })
    }

    pub(crate) fn connect(&self, token: &str) -> Result<HttpClient> {
        let stream = TcpStream::connect(&self.address)?;
        stream.set_nodelay(true)?;
        Ok(HttpClient { stream: BufReader::new(stream), token: token.to_owned(), body: Vec::new() })
    }
}

pub(crate) struct HttpClient {
    stream: BufReader<TcpStream>,
    token: String,
    body: Vec<u8>,
}

impl HttpClient {
    pub(crate) fn send(&mut self, target: &str, body: &[u8]) -> Result<()> {
        let headers =
            format!("host: localhost\r\nauthorization: Bearer {}\r\ncontent-type: application/json", self.token);
        let head = format!("{target} HTTP/1.1\r\n{headers}\r\ncontent-length: {}\r\n\r\n", body.len());
        Ok(self.stream.get_mut().write_all(&[head.as_bytes(), body].concat())?)
    }

    /// The status and the body.
    pub(crate) fn receive(&mut self) -> Result<(u16, &[u8])> {
        let head: Vec<String> =
            self.stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let status = head.first().and_then(|line| line.split(' ').nth(1)).context("no answer")?.parse()?;
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).context("no length")?;
        self.body.resize(length.parse()?, 0);
        self.stream.read_exact(&mut self.body)?;
        Ok((status, &self.body))
    }

    pub(crate) fn get(&mut self, url: &str) -> Result<&[u8]> {
        self.succeed(&format!("GET {url}"), b"")
    }

    fn succeed(&mut self, target: &str, body: &[u8]) -> Result<&[u8]> {
        self.send(target, body)?;
        let (status, body) = self.receive()?;
        ensure!(status == 200, "{status}: {}", String::from_utf8_lossy(body));
        Ok(body)
    }
}

impl Exchange for HttpClient {
    fn exchange(&mut self, request: &[u8]) -> Result<&[u8]> {
        self.succeed("POST /mcp", request)
    }
}
