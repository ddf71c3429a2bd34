//! The manual's Caddyfile, run for real on loopback.

use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{Answer, Home, Host, Service, assert_has};

const SITE: &str = "rooms.example.com";
const UPSTREAM: &str = "127.0.0.1:8080";
/// Without these, Caddy would open an admin port, ask for a certificate and install its authority.
const OFFLINE: &str = "{\n\tadmin off\n\tauto_https off\n\tskip_install_trust\n}\n";
/// Reservo waits for 20 seconds, and Caddy must be well ahead of it.
const LONGEST_IDLE: Duration = Duration::from_secs(15);

/// Dropping it kills it.
struct Caddy(Child);

impl Caddy {
    /// Only the two addresses differ from the manual.
    fn start(home: &Home, address: SocketAddr, upstream: SocketAddr) -> Self {
        let manual = include_str!("../../docs/service.md");
        let documented = manual.split("```").find(|block| block.trim_start().starts_with("# Caddyfile")).unwrap();
        let opening = format!("{SITE} {{");
        assert!(documented.contains(&opening) && documented.contains(UPSTREAM), "{documented}");
        let site = documented
            .replace(UPSTREAM, &upstream.to_string())
            .replace(&opening, &format!("http://{SITE}:{} {{\n\tbind 127.0.0.1", address.port()));
        home.write("Caddyfile", format!("{OFFLINE}{site}"));
        let mut command = home.program("caddy", &["run", "--config", "Caddyfile"]);
        command.env("PATH", std::env::var_os("PATH").unwrap()).stdin(Stdio::null());
        let mut caddy = Self(command.stderr(std::fs::File::create(home.path("caddy.log")).unwrap()).spawn().unwrap());
        let begun = Instant::now();
        while TcpStream::connect(address).is_err() {
            let is_starting = caddy.0.try_wait().unwrap().is_none() && begun.elapsed() < Duration::from_secs(60);
            assert!(is_starting, "{}", std::fs::read_to_string(home.path("caddy.log")).unwrap());
            std::thread::sleep(Duration::from_millis(20));
        }
        caddy
    }
}

impl Drop for Caddy {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Stands between Caddy and Reservo, and tells who closes a connection.
fn relay(reservo: String) -> (SocketAddr, Receiver<&'static str>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let (closed, closers) = channel();
    std::thread::spawn(move || {
        for caddy in listener.incoming().flatten() {
            let reservo = TcpStream::connect(&reservo).unwrap();
            for (name, from, to) in [("Caddy", &caddy, &reservo), ("Reservo", &reservo, &caddy)] {
                let mut from = from.try_clone().unwrap();
                let mut to = to.try_clone().unwrap();
                let closed = closed.clone();
                std::thread::spawn(move || {
                    let _ = std::io::copy(&mut from, &mut to);
                    let _ = closed.send(name);
                    let _ = to.shutdown(Shutdown::Write);
                });
            }
        }
    });
    (address, closers)
}

/// Reservo with Caddy before it. The service's URL is Caddy's.
struct Proxied {
    service: Service,
    token: String,
    closers: Receiver<&'static str>,
    _caddy: Caddy,
}

impl Proxied {
    fn start(home: &Home, public_host: &str) -> Self {
        let token = home.invite("ada@example.org", "member");
        let mut service = Service::start(home, &["--public-url", &format!("https://{public_host}")]);
        let (upstream, closers) = relay(service.url.replace("http://", ""));
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        service.url = format!("http://{address}");
        Self { service, token, closers, _caddy: Caddy::start(home, address, upstream) }
    }

    fn list_rooms(&self) -> Answer {
        self.service.post(&self.token, &[("host", SITE)], &Service::tool_line("list_rooms", json!({})))
    }
}

#[test]
#[ignore = "needs Caddy"]
fn caddy_passes_calls_on_and_is_the_first_to_close() {
    let home = Home::new();
    let proxied = Proxied::start(&home, SITE);
    let health = proxied.service.get("/health", &[("host", SITE)]);
    assert!(health.status == 200 && health.body.contains("ok"), "{health:?}");
    assert_eq!(Host::body(&proxied.list_rooms().json())["venue"], "Sample Coworking");

    assert_eq!(proxied.closers.try_recv().ok(), None, "the connection is kept for the next call");
    assert_eq!(proxied.closers.recv_timeout(LONGEST_IDLE), Ok("Caddy"));
    assert_eq!(proxied.list_rooms().status, 200);
}

#[test]
#[ignore = "needs Caddy"]
fn reservo_sees_the_callers_host_through_caddy() {
    let home = Home::new();
    let refused = Proxied::start(&home, "elsewhere.example.com").list_rooms();
    assert_eq!(refused.status, 403);
    assert_has(refused.body, "does not go by that Host");
}
