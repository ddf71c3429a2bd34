//! The server's certificate is from a private authority and lists `localhost`. The pooler's is self-signed.

use super::{home_at, pooled, show_venue};
use crate::support::{BINARY, Output, assert_has, cluster, fresh_postgres};

fn file(name: &str) -> String {
    format!("{}/{name}", cluster("CLUSTER"))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_certificate_is_verified_and_a_refusal_says_what_to_add() {
    let listed = fresh_postgres();
    let unlisted = listed.replace("localhost", "127.0.0.1");
    let self_signed = pooled(&listed);
    let authority = format!("sslrootcert={}", file("authority.pem"));
    let pinned = format!("sslrootcert={}", file("pooler.pem"));
    for url in [
        format!("{listed}&sslmode=verify-full&{authority}"),
        format!("{listed}&ssl=true&channel_binding=require&{authority}"),
        format!("{unlisted}&sslmode=verify-ca&{authority}"),
        format!("{self_signed}&sslmode=require&{pinned}"),
    ] {
        assert_has(show_venue(&url).success(), "Sample Coworking");
    }
    for (url, advice) in [
        (format!("{listed}&sslmode=require"), "Add sslrootcert=FILE"),
        (format!("{listed}&ssl=true"), "Add sslrootcert=FILE"),
        (format!("{listed}&sslmode=verify-ca"), "Add sslrootcert=FILE"),
        (format!("{self_signed}&sslmode=require"), "if it is self-signed"),
        (format!("{unlisted}&{authority}"), "add sslmode=verify-ca"),
        (format!("{listed}&sslmode=verify-ca&{pinned}"), "Name the right file"),
        (format!("{self_signed}&sslmode=verify-ca&{authority}"), "Name the right file"),
        (format!("{listed}&sslrootcert=missing.pem"), "missing.pem cannot be read"),
        (format!("{listed}&sslrootcert={}", file("pooler.ini")), "holds no PEM certificate"),
    ] {
        assert_has(show_venue(&url).failure(1), advice);
    }
}

#[test]
#[ignore = "needs faketime and PostgreSQL"]
fn a_pinned_certificate_expires() {
    let home = home_at(&pooled(&format!("{}&sslrootcert={}", fresh_postgres(), file("pooler.pem"))));
    let mut later = home.program("/usr/bin/faketime", &["-m", "-f", "+30d", BINARY, "venue", "show"]);
    later.env("PATH", "/usr/bin:/bin").env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    assert_has(Output::of(&mut later).failure(1), "has expired");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_role_signs_in_with_a_certificate() {
    let plain = fresh_postgres().replace("reservo:throwaway", "certified");
    let secure = format!("{plain}&sslrootcert={}", file("authority.pem"));
    let certified = format!("{secure}&sslcert={}", file("client.pem"));
    show_venue(&format!("{certified}&sslkey={}", file("client.key"))).success();
    for (url, advice) in [
        (format!("{certified}&sslkey={}", file("pooler.key")), "not the key of sslcert"),
        (format!("{certified}&sslkey={}", file("client.pem")), "holds no PEM key"),
        (certified, "Add sslkey=FILE"),
        (secure, "add sslcert=FILE&sslkey=FILE"),
        (plain, "add sslmode=verify-full"),
    ] {
        assert_has(show_venue(&url).failure(1), advice);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_files_in_the_home_folder_are_used() {
    let url = fresh_postgres().replace("reservo:throwaway", "certified");
    let mut home = home_at(&format!("{url}&sslmode=verify-full"));
    for (name, source) in
        [("root.crt", "authority.pem"), ("postgresql.crt", "client.pem"), ("postgresql.key", "client.key")]
    {
        home.write(&format!(".postgresql/{name}"), std::fs::read(file(source)).unwrap());
    }
    home.run(&["venue", "show"]).success();
    home.database += "&sslrootcert=system";
    assert_has(home.run(&["venue", "show"]).failure(1), "not from an authority that this system trusts");
}
