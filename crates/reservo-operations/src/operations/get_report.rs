use reservo_domain::{Amount, Email, Error, Money, Result, RoomUse};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operation::Call;
use crate::views::{Text, percent, unless_zero};

/// A page has as many companies.
const ROOMS_PER_PAGE: usize = 30;
const MEMBERS_PER_PAGE: usize = 80;

/// Reports revenue, the use of each room and what each member and company owes, for up to 366 days. Use it at the
/// end of a month.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// A date or a time.
    from: String,
    /// Like `from`. A date includes that day.
    to: String,
    /// Only the rooms at this site.
    site: Option<String>,
    /// The last `next_cursor`.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    /// All charges that are dated in the window, tax included. It is the same on each page.
    revenue: Text<Amount>,
    /// The part of it that guests owe.
    guest_charges: Text<Amount>,
    /// The part of it that is for no room: monthly fees, packs and other sales.
    #[serde(skip_serializing_if = "Option::is_none")]
    other_revenue: Option<Text<Amount>>,
    /// The part of it that is deposits, less those returned.
    #[serde(skip_serializing_if = "Option::is_none")]
    deposits: Option<Text<Amount>>,
    currency: &'static str,
    rooms: Vec<RoomLine>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    companies: Vec<CompanyLine>,
    /// Without what their companies pay.
    members: Vec<MemberLine>,
    /// Leads to more rooms, companies or members.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct RoomLine {
    room: String,
    booked_minutes: u64,
    /// Of its open minutes.
    utilization_percent: f64,
    revenue: Text<Amount>,
}

#[derive(Serialize, JsonSchema)]
struct CompanyLine {
    company: String,
    charges: Text<Amount>,
}

#[derive(Serialize, JsonSchema)]
struct MemberLine {
    member: String,
    charges: Text<Amount>,
}

pub(super) fn run(&Call { desk, .. }: &Call, input: &Input) -> Result<Output> {
    let staff = desk.require_staff("see reports")?;
    let site = input.site.as_deref().map(|site| desk.venue().site(site)).transpose()?;
    let report = desk.report(staff, desk.read_from(&input.from)?, desk.read_to(&input.to)?, site)?;
    // Members resume after an email, so that one who appears between pages shifts nobody.
    let cursor = input.cursor.as_deref().unwrap_or("0 ");
    let (rooms_done, last_member) = cursor.split_once(' ').unwrap_or((cursor, ""));
    let rooms_done: usize =
        rooms_done.parse().map_err(|_| Error::argument("cursor", "must be the last `next_cursor`"))?;
    let rooms = report.rooms.get(rooms_done..).unwrap_or_default();
    let members = &report.members[report.members.partition_point(|(member, _)| member.as_str() <= last_member)..];
    let companies = report.companies.get(rooms_done..).unwrap_or_default();
    let has_more = rooms.len().max(companies.len()) > ROOMS_PER_PAGE || members.len() > MEMBERS_PER_PAGE;

    let amount = |money| Text(desk.venue().amount(money));
    let room_line = |room: &RoomUse| RoomLine {
        room: room.room.to_string(),
        booked_minutes: room.booked_minutes,
        utilization_percent: percent(room.utilization),
        revenue: amount(room.revenue),
    };
    let member_line =
        |(member, charges): &(Email, Money)| MemberLine { member: member.to_string(), charges: amount(*charges) };
    let company_line =
        |(company, charges): &(String, Money)| CompanyLine { company: company.clone(), charges: amount(*charges) };
    let companies: Vec<_> = companies.iter().take(ROOMS_PER_PAGE).map(company_line).collect();
    let rooms: Vec<_> = rooms.iter().take(ROOMS_PER_PAGE).map(room_line).collect();
    let members: Vec<_> = members.iter().take(MEMBERS_PER_PAGE).map(member_line).collect();
    let last_member = members.last().map_or(last_member, |line| &line.member);
    Ok(Output {
        revenue: amount(report.revenue),
        guest_charges: amount(report.guest_charges),
        other_revenue: unless_zero(desk.venue(), report.other_revenue),
        deposits: unless_zero(desk.venue(), report.deposits),
        currency: desk.venue().currency().code(),
        next_cursor: has_more.then(|| format!("{} {last_member}", rooms_done + rooms.len().max(companies.len()))),
        rooms,
        companies,
        members,
    })
}
