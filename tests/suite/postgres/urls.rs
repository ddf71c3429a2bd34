//! A URL that `psql` takes works, or its refusal says what to change.

use std::io::{Read, Write};
use std::net::TcpListener;

use reservo_store::PostgresUrl;

use super::{home_at, show_venue};
use crate::support::{Output, assert_has, cluster, fresh_postgres};

#[test]
fn a_url_never_shows_its_password() {
    for url in [
        "postgres://me:hunter2@127.0.0.1:1/rooms",
        "postgres://me:x@hunter2@127.0.0.1:1/rooms",
        "postgres://me:1/hunter2@127.0.0.1:1/rooms?x",
        "postgres://me:1?hunter2=x@127.0.0.1:1/rooms",
        "postgres://me@127.0.0.1:1/rooms?password=x&hunter2",
        "postgres://me@127.0.0.1:1/rooms?pasword=hunter2",
        "postgres://me:hunter2@[/",
        "host=db password=hunter2",
    ] {
        let home = home_at(url);
        for words in [&["venue", "show"][..], &["call", "list_rooms"], &["doctor"], &["--help"]] {
            let output = format!("{:?}", home.run(words));
            assert!(!output.contains("hunter2"), "{output}");
        }
        let refused = home.run(&["register", "cursor", "--scope", "project"]);
        assert!(refused.code != Some(0) && !home.path(".cursor").exists());
    }
}

#[test]
fn a_url_is_read_as_psql_reads_it() {
    for (url, shown) in [
        ("postgresql://db/rooms", "db:5432/rooms"),
        ("postgres://[::1]:6543/caf%C3%A9+bar", "::1:6543/café+bar"),
        ("postgres://me:it's%5C@one:1,two/rooms?target_session_attrs=primary", "one:1/rooms"),
        ("postgres://db/rooms?port=7&dbname=desks&user=me@example.org", "db:7/desks"),
        ("postgres://:7/rooms?host=db&keepalives_count=3&connect_timeout=0", "db:7/rooms"),
        ("postgres:///rooms?hostaddr=192.0.2.1", "192.0.2.1:5432/rooms"),
        ("postgres://%2Frun%2Fpostgresql/rooms", "(socket):5432/rooms"),
        ("postgres://db/rooms?pgbouncer=true&connection_limit=1&gssencmode=disable", "db:5432/rooms"),
    ] {
        assert_eq!(PostgresUrl::parse(url).unwrap().to_string(), format!("postgres://{shown} (schema reservo)"));
    }
}

#[test]
fn a_refusal_says_what_to_change() {
    for (url, advice) in [
        ("postgres:///rooms", "host=/var/run/postgresql"),
        ("postgres://db/rooms?sslmod=require", "`sslmod`, which Reservo does not know"),
        ("postgres://db/rooms?sslcrl=list.pem", "`sslcrl`"),
        ("postgres://db/rooms?passfile=secrets", "PGPASSWORD"),
        ("postgres://db/rooms?sslmode=on", "Use verify-full"),
        ("postgres://db/rooms?ssl=false", "sslmode=disable"),
        ("postgres://db/rooms?gssencmode=require", "only with TLS"),
        ("postgres://db/rooms?connect_timeout=soon", "whole seconds"),
        ("postgres://db/rooms?channel_binding=on", "`channel_binding`"),
        ("postgres://db/rooms?schema=", "`schema`"),
        ("postgres://db/rooms?schema=a'b", "`schema`"),
        ("postgres://db:port/rooms", "percent-encoded"),
    ] {
        assert_has(PostgresUrl::parse(url).err().unwrap(), advice);
    }
}

#[test]
fn a_host_is_given_absolute_paths_and_no_password_from_the_environment() {
    let home = home_at("postgres://me@db/rooms?sslrootcert=a%26b.pem&schema=x&sslcert=~/c.pem&sslkey=/keys/k.pem");
    let entry = Output::of(home.command(&["register", "cursor", "--print"]).env("PGPASSWORD", "hunter2")).success();
    let root = home.path("").canonicalize().unwrap().join("a%26b.pem");
    let certificate = home.path("c.pem");
    let query = format!("sslrootcert={}&schema=x&sslcert={}&sslkey=/keys/k.pem", root.display(), certificate.display());
    assert_has(&entry, &format!("\"postgres://me@db/rooms?{query}\""));
    assert!(!entry.contains("hunter2"));
}

#[test]
fn a_server_with_the_name_of_another_machine_must_offer_tls() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://me@db.example:{}/rooms?hostaddr=127.0.0.1", server.local_addr().unwrap().port());
    std::thread::spawn(move || {
        let (mut client, _) = server.accept().unwrap();
        client.read_exact(&mut [0; 8]).unwrap();
        client.write_all(b"N").unwrap();
    });
    assert_has(show_venue(&url).failure(1), "add sslmode=disable");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_password_comes_from_the_url_or_else_from_the_environment() {
    let with = fresh_postgres();
    let without = with.replace(":throwaway", "");
    let show = |url, password| Output::of(home_at(url).command(&["venue", "show"]).env("PGPASSWORD", password));
    show(&without, "throwaway").success();
    show(&with, "wrong").success();
    assert_has(show(&without, "wrong").failure(1), "password authentication failed");
    assert_has(show_venue(&without).failure(1), ".pgpass is not read");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_unix_socket_needs_no_tls() {
    let url = format!("{}&host={}&sslmode=require", fresh_postgres(), cluster("CLUSTER"));
    assert_has(show_venue(&url).success(), "Sample Coworking");
}
