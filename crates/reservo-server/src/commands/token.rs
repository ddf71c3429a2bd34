use std::io::Write;

use reservo_domain::{Desk, Member};
use reservo_service::PublicUrl;
use reservo_service::tokens::{self, Tokens};
use reservo_store::Access;

use crate::cli::Token;
use crate::settings::Settings;
use crate::tell;

pub(super) fn run(command: Token, settings: &Settings) -> anyhow::Result<()> {
    match command {
        Token::Create { email, read_only, public_url, .. } => {
            let public_url = public_url.as_ref().map(PublicUrl::new).transpose()?;
            create(
                email.as_deref(),
                if read_only { Access::Read } else { Access::Write },
                public_url.as_ref(),
                settings,
            )
        }
        Token::List => {
            settings.at_desk(Access::Read, |desk, transaction| list(desk, &Tokens::open(desk, transaction)?))
        }
        Token::Revoke { which, calendars_only } => {
            let (member, count) = settings.at_desk(Access::Write, |desk, transaction| {
                let tokens = Tokens::open(desk, transaction)?;
                let (member, found) = tokens.find(&which)?;
                let ended = if calendars_only { &[] } else { &found[..] };
                tokens.revoke(&member, ended)?;
                Ok((member.email, ended.len()))
            })?;
            tell(format_args!(
                "Revoked {count} of the tokens of {member}, and their calendar links. get_account gives new links."
            ));
            Ok(())
        }
    }
}

/// Nothing is printed before it is stored.
fn create(
    email: Option<&str>,
    access: Access,
    public_url: Option<&PublicUrl>,
    settings: &Settings,
) -> anyhow::Result<()> {
    let invited = settings.at_desk(Access::Write, |desk, transaction| {
        let tokens = Tokens::open(desk, transaction)?;
        let members = email.map_or_else(|| tokens.uninvited(), |email| Ok(vec![desk.named_member(email)?]))?;
        let invite = |member: Member| {
            let token = tokens.create(&member, access)?;
            let link = public_url.map(|url| url.invitation(&token));
            Ok((member, token, link))
        };
        members.into_iter().map(invite).collect::<anyhow::Result<Vec<_>>>()
    })?;
    match (email, &invited[..]) {
        (Some(_), [(member, token, link)]) => {
            writeln!(std::io::stdout(), "{token}")?;
            tell(format_args!("This signs in {}, and cannot be shown again.", member.email));
            // A terminal is no log. Anywhere else, stderr may be one.
            if let Some(link) = link.as_ref().filter(|_| std::io::IsTerminal::is_terminal(&std::io::stderr())) {
                writeln!(std::io::stderr(), "Their link to the schedule: {link}")?;
            }
        }
        _ => {
            reservo_files::export::invitations(&invited, std::io::stdout())?;
            tell(format_args!("Made {} tokens. They cannot be shown again.", invited.len()));
        }
    }
    Ok(())
}

fn list(desk: &Desk, tokens: &Tokens) -> anyhow::Result<()> {
    let mut out = std::io::BufWriter::new(std::io::stdout());
    writeln!(out, "{:12}  {:10}  {:10}  member", "id", "created", "access")?;
    for token in tokens.list()? {
        let access = if token.access == Access::Read { "read-only" } else { "read-write" };
        writeln!(
            out,
            "{}  {}  {access:10}  {}",
            tokens::id(&token),
            desk.venue().zone().date(token.created_at),
            token.member.email
        )?;
    }
    Ok(out.flush()?)
}
