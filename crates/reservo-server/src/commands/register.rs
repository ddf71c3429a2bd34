use std::io::Write;

use anyhow::{Context, ensure};
use reservo_domain::Identity;
use reservo_hosts::{Launch, Places, Registration, Scope, TOKEN_VARIABLE};
use url::Url;

use crate::cli::Register;
use crate::settings::{Settings, Usage};
use crate::tell;

pub(super) fn places() -> anyhow::Result<Places> {
    Ok(Places { home: std::env::home_dir().context("there is no home folder")?, project: std::env::current_dir()? })
}

pub(super) fn run(Register { host, scope, url, oauth, print }: Register, settings: &Settings) -> anyhow::Result<()> {
    let places = places()?;
    let file = host.file(scope, &places).ok_or_else(|| {
        let scopes: Vec<_> =
            Scope::ALL.into_iter().filter(|it| host.file(*it, &places).is_some()).map(Scope::as_str).collect();
        Usage(format!("{} has no scope {}. It has: {}", host.as_str(), scope.as_str(), scopes.join(", ")))
    })?;
    let registration = match url {
        Some(url) => Registration::Remote { url: endpoint(url)?, with_token: !oauth },
        None => Registration::Local(launch(settings)?),
    };
    let path = file.path.display();
    if print {
        tell(format_args!("This belongs in {path}:"));
        return Ok(writeln!(std::io::stdout(), "{}", file.preview(&registration)?.trim())?);
    }
    let has_changed = file.register(&registration).with_context(|| path.to_string())?;
    let outcome = if has_changed { "Registered" } else { "Already registered" };
    match (&registration, &settings.identity) {
        (Registration::Remote { with_token: true, .. }, _) => {
            tell(format_args!("{outcome} in {path}. Set {TOKEN_VARIABLE} to your token where the host is started."));
        }
        (Registration::Remote { .. }, _) => {
            tell(format_args!("{outcome} in {path}. The host will ask you to sign in."))
        }
        (_, Identity::Member(email)) => tell(format_args!("{outcome} in {path}, as {email}.")),
        (_, Identity::Visitor) => tell(format_args!("{outcome} in {path}.")),
        (_, Identity::FrontDesk) => {
            tell(format_args!("{outcome} in {path}, as the front desk, which can see and change everything."))
        }
    }
    tell("Restart the host. `reservo-server doctor` checks the entry.");
    Ok(())
}

/// Hosts start it from any folder and with few variables, so nothing is left to either.
fn launch(settings: &Settings) -> anyhow::Result<Launch> {
    let binary = std::env::current_exe()?;
    let command = binary.to_str().context("the binary's path is not Unicode")?.to_owned();
    let member = if let Identity::Member(email) = &settings.identity { Some(email.as_str()) } else { None };
    let launch = Launch { command, args: vec!["serve".into()], ..Launch::default() };
    Ok(launch.with_setting("database", Some(&settings.location()?.setting())).with_setting("member", member))
}

fn endpoint(mut url: Url) -> anyhow::Result<Url> {
    ensure!(reservo_service::is_private_enough(&url), "--url must be https, or the token would travel in the clear");
    let is_bare =
        url.username().is_empty() && url.password().is_none() && url.query().is_none() && url.fragment().is_none();
    ensure!(is_bare, "--url must have no user, password, query or fragment. The token goes in {TOKEN_VARIABLE}");
    if url.path() == "/" {
        url.set_path("/mcp");
    }
    Ok(url)
}
