//! Accepts connections, and bounds their number and how long each may linger.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::header::CONNECTION;
use axum::http::{HeaderValue, StatusCode};
use hyper::body::{Body, Incoming};
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};

use crate::visit::Peer;

const MAX_CONNECTIONS: u32 = 2048;
const MAX_HEAD_BYTES: usize = 32 * 1024;
/// For the head of the next request, which makes it the limit on idling too.
const HEAD_TIME: Duration = Duration::from_secs(20);
/// After this a connection is wound up, which also ends one whose client has stopped reading.
const LIFETIME: Duration = Duration::from_secs(5 * 60);
/// When a connection is wound up: how long a call in flight may take, and how long anything else.
const CALL_GRACE: Duration = Duration::from_secs(25);
const IDLE_GRACE: Duration = Duration::from_millis(500);
const FULL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nConnection: close\r\n\
    Content-Type: application/json\r\n\r\n{\"error\":\"unavailable\",\"message\":\"Too many connections. Try again.\"}";

pub(crate) async fn accept(listener: TcpListener, routes: Router, stop: impl Future<Output = ()>) {
    allow_more_open_files();
    // The usual queue holds 128. Whoever finds it full tries again only after a second.
    #[cfg(unix)]
    let _ = rustix::net::listen(&listener, 2 * MAX_CONNECTIONS.cast_signed());
    let (places, wind_up) = (Arc::new(Semaphore::new(MAX_CONNECTIONS as usize)), watch::Sender::new(()));
    let mut stop = pin!(stop);
    loop {
        let (mut stream, peer) = tokio::select! {
            () = &mut stop => break,
            accepted = listener.accept() => match accepted {
                Ok((stream, address)) => (stream, Peer(address.ip())),
                Err(cause) => {
                    tracing::warn!(%cause, "a connection cannot be accepted");
                    wind_up.send_replace(());
                    sleep(IDLE_GRACE).await;
                    continue;
                }
            },
        };
        // Whoever hoards connections loses them, where otherwise newcomers would be shut out.
        if places.available_permits() == 0 {
            wind_up.send_replace(());
        }
        match timeout(2 * IDLE_GRACE, places.clone().acquire_owned()).await {
            Ok(Ok(place)) => {
                let conversation = converse(stream, peer, routes.clone(), wind_up.subscribe());
                tokio::spawn(async move { (conversation.await, drop(place)) });
            }
            _ => _ = timeout(IDLE_GRACE, stream.write_all(FULL)).await,
        }
    }
    drop(listener);
    wind_up.send_replace(());
    let _ = places.acquire_many(MAX_CONNECTIONS).await;
}

async fn converse(stream: TcpStream, peer: Peer, routes: Router, mut wind_up: watch::Receiver<()>) {
    let _ = stream.set_nodelay(true);
    let (routes, calls) = (TowerToHyperService::new(routes), Arc::new(()));
    let service = service_fn(|mut request: hyper::Request<Incoming>| {
        request.extensions_mut().insert(peer);
        let has_body = !request.body().is_end_stream();
        let answering = routes.call(request);
        let in_flight = calls.clone();
        async move {
            let mut response = answering.await?;
            // A refusal may leave the body unread, which ends the connection. A proxy must know not to use it again.
            if has_body && response.status() > StatusCode::BAD_REQUEST {
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            drop(in_flight);
            Ok::<_, Infallible>(response)
        }
    });
    let mut builder = hyper::server::conn::http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_buf_size(MAX_HEAD_BYTES);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        _ = &mut connection => return,
        _ = wind_up.changed() => {}
        () = sleep(LIFETIME) => {}
    }
    connection.as_mut().graceful_shutdown();
    let _ = timeout(if Arc::strong_count(&calls) > 1 { CALL_GRACE } else { IDLE_GRACE }, connection).await;
}

/// Many systems start a process with room for only 1,024.
fn allow_more_open_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let wanted = (2 * u64::from(MAX_CONNECTIONS)).min(maximum.unwrap_or(u64::MAX));
        let _ = setrlimit(Resource::Nofile, Rlimit { current: current.map(|current| current.max(wanted)), maximum });
    }
}
