//! What only a real process shows: its kinds of streams, and its ways to end.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::{Home, Host, assert_has};

#[test]
fn a_socket_pair_carries_a_request_that_arrives_in_two_parts_and_gets_its_mode_back() {
    let (home, (mut ours, theirs)) = (Home::new(), UnixStream::pair().unwrap());
    let end = || OwnedFd::from(theirs.try_clone().unwrap());
    let mut server = home.command(&[]).stdin(end()).stdout(end()).spawn().unwrap();
    let (line, mut replies) =
        (Host::line(7, "prompts/list", json!({})), BufReader::new(ours.try_clone().unwrap()).lines());
    write!(ours, "{line}{}", &line[..30]).unwrap();
    assert_has(replies.next().unwrap().unwrap(), "plan_booking");
    write!(ours, "{}", line[30..].trim_end()).unwrap();
    ours.shutdown(std::net::Shutdown::Write).unwrap();
    assert_has(replies.next().unwrap().unwrap(), "plan_booking");
    assert!(server.wait().unwrap().success());
    assert!(!rustix::fs::fcntl_getfl(&theirs).unwrap().contains(rustix::fs::OFlags::NONBLOCK));
}

#[test]
fn files_work_and_logs_stay_off_stdout() {
    let home = Home::new();
    home.write("in", (0..600).map(|id| Host::tool_line(id, "list_rooms", json!({}))).collect::<String>() + "oops\n");
    let mut command = home.command(&["--log-level", "trace"]);
    command.stdin(File::open(home.path("in")).unwrap()).stdout(File::create(home.path("out")).unwrap());
    let output = command.output().unwrap();
    assert!(output.status.success());
    assert_has(String::from_utf8(output.stderr).unwrap(), "serving on stdio");
    let replies = std::fs::read_to_string(home.path("out")).unwrap();
    assert_eq!(replies.lines().flat_map(serde_json::from_str::<serde_json::Value>).count(), 601);
}

#[test]
fn sigterm_ends_it_cleanly() {
    let home = Home::new();
    let mut host = home.serve();
    host.call("list_rooms", json!({}));
    kill_process(Pid::from_child(&host.child), Signal::TERM).unwrap();
    assert_eq!(host.child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_closed_stdout_ends_it_cleanly() {
    let home = Home::new();
    let mut server = home.command(&[]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    drop(server.stdout.take());
    // Another test's child may hold the pipe for the moment between its fork and its exec.
    while input.write_all(Host::line(1, "prompts/list", json!({})).as_bytes()).is_ok() {}
    assert_eq!(server.wait().unwrap().code(), Some(0));
}
