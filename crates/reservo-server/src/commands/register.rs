use std::io::Write;

use anyhow::{Context, bail, ensure};
use reservo_domain::Identity;
use reservo_hosts::{Earlier, Launch, Places, Registered, Registration, Scope, TOKEN_VARIABLE};
use reservo_store::Location;
use url::Url;

use crate::cli::Register;
use crate::redact::redact;
use crate::settings::{self, Settings, Usage};
use crate::tell;

pub(super) fn places() -> anyhow::Result<Places> {
    Ok(Places { home: std::env::home_dir().context("there is no home folder")?, project: std::env::current_dir()? })
}

pub(super) fn run(options: &Register, settings: &Settings) -> anyhow::Result<()> {
    let Register { host, scope, .. } = *options;
    let places = places()?;
    let file = host.file(scope, &places).ok_or_else(|| {
        let scopes: Vec<_> =
            Scope::ALL.into_iter().filter(|it| host.file(*it, &places).is_some()).map(Scope::as_str).collect();
        Usage(format!("{} has no scope {}. It has: {}", host.as_str(), scope.as_str(), scopes.join(", ")))
    })?;
    let earlier = file.earlier();
    let registration = match &options.url {
        Some(url) => remote(url, options, &earlier)?,
        None => Registration::Local(launch(options, settings, earlier)?),
    };
    let path = file.path.display();
    if options.print {
        let entry = file.preview(&without_kept_password(&registration, settings))?;
        tell(format_args!("This belongs in {path}:"));
        writeln!(std::io::stdout(), "{}", entry.trim())?;
        describe(&registration);
        return Ok(());
    }
    let Registered { has_changed, was_made_private } =
        file.register(&registration).with_context(|| path.to_string())?;
    tell(format_args!("{} in {path}.", if has_changed { "Registered" } else { "Already registered" }));
    if was_made_private {
        tell("The file holds the database's password, so its mode was changed: now only you can read it.");
    }
    describe(&registration);
    tell("Restart the host. `reservo-server doctor` checks the entry.");
    Ok(())
}

/// A password that the file had, and that was not given again, is not shown.
fn without_kept_password(registration: &Registration, settings: &Settings) -> Registration {
    match registration {
        Registration::Local(launch) if launch.holds_password() && settings.named_database().is_none() => {
            tell("The entry's password is shown as ***. Put it back if you copy this.");
            Registration::Local(launch.with_setting("database", launch.setting("database").map(redact).as_deref()))
        }
        other => other.clone(),
    }
}

fn describe(registration: &Registration) {
    match registration {
        Registration::Remote { with_token: true, .. } => tell(format_args!(
            "It may do what its token may. Set {TOKEN_VARIABLE} to your token where the host is started."
        )),
        Registration::Remote { .. } => tell("The host will ask you to sign in."),
        Registration::Local(launch) => {
            tell(match (launch.setting("member"), launch.is_read_only()) {
                (Some(member), true) => format!("It acts as {member}, and is read-only."),
                (Some(member), false) => format!("It acts as {member}, and can book and cancel."),
                (None, true) => "It acts as the front desk, which can see everything, and is read-only.".into(),
                (None, false) => "It acts as the front desk, which can see and change everything.".into(),
            });
            let database = launch.setting("database").unwrap_or_default();
            match settings::location(database) {
                Ok(server @ Location::Postgres(_)) => {
                    tell(format_args!("Its database is {server}."));
                    if !launch.holds_password() && std::env::var_os("PGPASSWORD").is_some_and(|it| !it.is_empty()) {
                        tell(
                            "PGPASSWORD is not copied to the entry. The host needs that variable: set it where the \
                             host is started, or in the entry's `env`.",
                        );
                    }
                }
                Ok(Location::File(_)) => tell(format_args!("Its database is {database}.")),
                Err(_) => tell("Its database is as the entry had it."),
            }
        }
    }
}

/// Hosts start it from any folder and with few variables, so nothing is left to either.
fn launch(options: &Register, settings: &Settings, earlier: Earlier) -> anyhow::Result<Launch> {
    let member = match (&settings.identity, options.front_desk) {
        (Identity::Member(_), true) => {
            bail!(Usage("--front-desk cannot be used with RESERVO_MEMBER (--member)".into()))
        }
        (Identity::Member(email), false) => Some(email.to_string()),
        (_, true) => None,
        _ if earlier.is_remote => bail!(
            "the entry connects to a shared service, and was left as it is. Give --url again, or replace it with a \
             local one by --member or --front-desk"
        ),
        _ => earlier.member,
    };
    let database = match earlier.database {
        Some(kept) if settings.named_database().is_none() => kept,
        _ => settings.location()?.setting(),
    };
    let binary = std::env::current_exe()?;
    let command = binary.to_str().context("the binary's path is not Unicode")?.to_owned();
    let mut launch = Launch { command, args: vec!["serve".into()], ..Launch::default() };
    if options.read_only || (earlier.is_read_only && !options.read_write) {
        launch.args.push("--read-only".into());
    }
    Ok(launch.with_setting("database", Some(&database)).with_setting("member", member.as_deref()))
}

fn remote(url: &Url, options: &Register, earlier: &Earlier) -> anyhow::Result<Registration> {
    ensure!(
        !earlier.is_read_only || options.read_write,
        "the entry is read-only, and was left as it is. With --url only the token decides that (`token create \
         --read-only`). Add --read-write to replace it"
    );
    Ok(Registration::Remote { url: endpoint(url.clone())?, with_token: !options.oauth })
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
