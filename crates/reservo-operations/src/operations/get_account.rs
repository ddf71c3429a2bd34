use reservo_domain::{Amount, BookingId, Company, Desk, Entry, Error, LocalTime, Member, Money, Month, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{account_holder, company, member};
use crate::operation::Call;
use crate::views::{CompanyView, PackView, Text};

/// Each list has so many entries on a page.
const PAGE: usize = 40;

/// Shows what is owed for a month, line by line, with its tier, packs and included minutes left. On a shared service it
/// also gives the link to your bookings' calendar.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// Such as 2027-03. Default this month.
    month: Option<String>,
    /// Whose: an email or a full name.
    #[schemars(extend("restricted" = true))]
    member: Option<String>,
    /// Show this company's account.
    #[schemars(extend("restricted" = "trusted"))]
    company: Option<String>,
    /// Also link to this room's calendar.
    room: Option<String>,
    /// The last `next_cursor`.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tier: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    company: Option<CompanyView>,
    month: String,
    /// Of the member's own allowance, or of the company's pool.
    included_minutes_left: u32,
    /// What the month's bookings got for nothing, from any source.
    included_minutes_used: u32,
    /// What they owe for the month, tax included. It counts the bookings that are still to come in it.
    charges: Text<Amount>,
    /// What their company owes for them besides.
    #[serde(skip_serializing_if = "Option::is_none")]
    company_charges: Option<Text<Amount>>,
    currency: &'static str,
    /// What they can use after their own allowance.
    #[serde(skip_serializing_if = "Option::is_none")]
    shared: Option<Shared>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    free_uses_left: Vec<FreeUses>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    packs: Vec<PackView>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    admins: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    people: Vec<Person>,
    lines: Vec<Line>,
    /// How many more lines the sum has.
    #[serde(skip_serializing_if = "Option::is_none")]
    lines_left_out: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    /// Whoever has it can read the caller's bookings.
    #[serde(skip_serializing_if = "Option::is_none")]
    calendar_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    room_calendar_url: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Shared {
    company: String,
    included_minutes_left: u32,
    pack_minutes_left: u32,
}

#[derive(Serialize, JsonSchema)]
struct FreeUses {
    room: String,
    uses: u32,
}

#[derive(Serialize, JsonSchema)]
struct Person {
    member: String,
    charges: Text<Amount>,
    included_minutes_used: i64,
}

#[derive(Serialize, JsonSchema)]
struct Line {
    date: Text<LocalTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    booking_id: Option<Text<BookingId>>,
    /// On a company's account: whom it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<String>,
    /// On a member's account: the company that owes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    paid_by: Option<String>,
    description: String,
    amount: Text<Amount>,
}

/// One page of one month.
#[derive(Clone, Copy)]
struct Part<'a> {
    desk: &'a Desk<'a>,
    month: Month,
    /// How many entries of each list the pages before it had.
    done: usize,
}

pub(super) fn run(&Call { desk, transaction, calendar_links: links }: &Call, input: &Input) -> Result<Output> {
    let mut output = account(desk, input)?;
    let me = desk.actor().member();
    let key = me.filter(|_| links.is_some()).map(|me| transaction.calendar_key(me.id)).transpose()?.flatten();
    let link = |room| Some(links?(key.as_ref()?, room));
    output.calendar_url = link(None).filter(|_| me.map(|me| me.email.as_str()) == output.member.as_deref());
    if let Some(room) = &input.room {
        let room = desk.venue().room(room)?;
        let no_service = || Error::argument("room", "needs the shared service, which serves the calendars");
        output.room_calendar_url = Some(link(Some(&room.id)).ok_or_else(no_service)?);
    }
    Ok(output)
}

fn account(desk: &Desk, input: &Input) -> Result<Output> {
    let member = member(desk, input.member.as_ref())?;
    let company = company(desk, input.company.as_ref())?;
    account_holder(member.as_ref(), company.as_ref())?;
    let month = input.month.as_deref().map(|month| desk.read_month(month)).transpose()?;
    let done = input.cursor.as_deref().map(str::parse::<u32>).transpose();
    let part = Part {
        desk,
        month: month.unwrap_or(Month::of(desk.venue().zone().date(desk.now()))),
        done: done.map_err(|_| Error::argument("cursor", "must be the last `next_cursor`"))?.unwrap_or(0) as usize,
    };
    match (company, member) {
        (Some(company), _) => part.of_company(&company),
        (None, Some(member)) => part.of_member(&member),
        (None, None) => part.of_member(desk.own_member()?),
    }
}

impl Part<'_> {
    fn of_member(self, member: &Member) -> Result<Output> {
        let account = self.desk.account(member, self.month)?;
        let line =
            |entry: &Entry| Line { paid_by: entry.payer.paid_by.and(entry.payer.company.clone()), ..self.line(entry) };
        let free_uses =
            account.free_uses_left.iter().map(|(room, uses)| FreeUses { room: room.to_string(), uses: *uses });
        let is_shared = account.lines.iter().any(|line| line.payer.paid_by.is_some());
        Ok(Output {
            member: Some(member.email.to_string()),
            name: member.name.clone(),
            tier: Some(account.plan.tier.to_string()),
            included_minutes_left: account.included_minutes_left,
            included_minutes_used: account.included_minutes_used,
            company_charges: is_shared.then(|| self.amount(account.company_total())),
            shared: account.company.as_ref().map(|company| Shared {
                company: company.name.clone(),
                included_minutes_left: company.included_minutes_left,
                pack_minutes_left: company.pack_minutes_left,
            }),
            free_uses_left: free_uses.collect(),
            packs: self.page(&account.packs).map(PackView::new).collect(),
            lines: self.page(&account.lines).map(line).collect(),
            ..self.frame(account.total(), account.lines.len(), account.packs.len())
        })
    }

    fn of_company(self, company: &Company) -> Result<Output> {
        let account = self.desk.company_account(company, self.month)?;
        let line = |entry: &Entry| Line {
            member: entry.payer.member.as_ref().map(|it| it.email.to_string()),
            ..self.line(entry)
        };
        let people = self.page(&account.people).map(|(email, (charges, minutes))| Person {
            member: email.to_string(),
            charges: self.amount(*charges),
            included_minutes_used: *minutes,
        });
        Ok(Output {
            company: Some(CompanyView::in_month(self.desk, company, self.month)),
            included_minutes_left: account.included_minutes_left,
            included_minutes_used: account.included_minutes_used,
            packs: self.page(&account.packs).map(PackView::new).collect(),
            admins: self.desk.admins_of(company)?.iter().map(|admin| admin.email.to_string()).collect(),
            people: people.collect(),
            lines: self.page(&account.lines).map(line).collect(),
            ..self.frame(account.total(), account.lines.len(), account.packs.len().max(account.people.len()))
        })
    }

    /// What any account has, given its sum, its number of lines, and the length of its longest other list.
    fn frame(self, charges: Money, lines: usize, others: usize) -> Output {
        let shown = self.done + PAGE;
        Output {
            member: None,
            name: None,
            tier: None,
            company: None,
            month: self.month.to_string(),
            included_minutes_left: 0,
            included_minutes_used: 0,
            charges: self.amount(charges),
            company_charges: None,
            currency: self.desk.venue().currency().code(),
            shared: None,
            free_uses_left: Vec::new(),
            packs: Vec::new(),
            admins: Vec::new(),
            people: Vec::new(),
            lines: Vec::new(),
            lines_left_out: lines.checked_sub(shown).filter(|more| *more > 0),
            next_cursor: (lines.max(others) > shown).then(|| shown.to_string()),
            calendar_url: None,
            room_calendar_url: None,
        }
    }

    fn page<T>(self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        all.into_iter().skip(self.done).take(PAGE)
    }

    fn line(self, entry: &Entry) -> Line {
        Line {
            date: Text(entry.date),
            booking_id: entry.booking().map(Text),
            member: None,
            paid_by: None,
            description: entry.description.clone(),
            amount: self.amount(entry.owed.total),
        }
    }

    fn amount(self, money: Money) -> Text<Amount> {
        Text(self.desk.venue().amount(money))
    }
}
