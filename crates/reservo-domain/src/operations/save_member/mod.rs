//! Adding and updating members.

mod following;

use jiff::civil::Date;

use super::journal::Journal;
use super::sharing::Refit;
use super::{Desk, Repriced, Update};
use crate::{
    Booking, BookingFilter, Company, Decision, Email, Error, Interval, Ledger, Member, MemberId, Moment, Plan, Plans,
    Result, Role, Staff, Tier,
};

/// A member to create or update. Start from [`new`](Self::new): whatever is not set stays, or gets its default.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemberUpdate<'a> {
    /// The address of the member to update, or of the new one.
    pub email: Email,
    /// The address that they are to have. Their bookings, tokens and open months follow.
    pub new_email: Option<Email>,
    /// Their full name.
    pub name: Update<&'a str>,
    /// Whether they are staff.
    pub role: Option<Role>,
    /// The id of their tier.
    pub tier: Option<&'a str>,
    /// The company that stands beside their bookings on the bill, and pays them if it is a [`Company`].
    pub company: Update<&'a str>,
    /// Whether they may call at all.
    pub active: Option<bool>,
    /// The day from whose start `tier`, `company` and `active` hold: any from the first of this month on. Without it
    /// they hold from now, and bookings that have begun are left alone.
    pub from: Option<Date>,
    /// With `active` set to false, cancels their bookings from then on for nothing.
    pub cancel_bookings: bool,
}

impl MemberUpdate<'_> {
    /// An update that only makes sure that there is a member with this address.
    pub fn new(email: Email) -> Self {
        Self {
            email,
            new_email: None,
            name: Update::Keep,
            role: None,
            tier: None,
            company: Update::Keep,
            active: None,
            from: None,
            cancel_bookings: false,
        }
    }
}

/// The answer to saving a member.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    /// The member as they are now.
    pub member: Member,
    /// Whether they are new.
    pub created: bool,
    /// Their bookings whose price followed the new plan.
    pub repriced: Vec<Repriced>,
    /// Their bookings that have another payer now.
    pub rebilled: Vec<Booking>,
    /// The changes of plan that were set for later, as they were, if this one has overwritten them.
    pub replaced_plans: Vec<Plan>,
    /// A company that pays for its people, if the label that was given is no such company but much like its name.
    pub similar_company: Option<String>,
    /// If they were deactivated, the bookings that they still have from then on.
    pub upcoming: Vec<Booking>,
    /// The bookings that `cancel_bookings` cancelled.
    pub cancelled: Vec<Booking>,
}

/// What an update does to a member's plans.
pub(super) struct Amendment<'a> {
    since: Moment,
    /// The first start of a booking that it touches.
    first_start: Moment,
    tier: Option<&'a Tier>,
    company: Update<String>,
    /// The company that has the name which is set.
    payer: Option<Company>,
    active: Option<bool>,
}

impl Amendment<'_> {
    fn apply(&self, plan: &mut Plan) {
        plan.tier = self.tier.map_or(&plan.tier, |tier| &tier.id).clone();
        plan.company = self.company.applied_to(&plan.company);
        plan.active = self.active.unwrap_or(plan.active);
    }

    /// Whether it overwrites something that this later plan of the member's was to change.
    fn undoes(&self, member: &Member, later: &Plan) -> bool {
        let earlier = member.plans.at(Moment::from_seconds(later.since.seconds() - 1));
        let mut amended = later.clone();
        self.apply(&mut amended);
        (later.tier != earlier.tier && later.tier != amended.tier)
            || (later.company != earlier.company && later.company != amended.company)
            || (later.active != earlier.active && later.active != amended.active)
    }

    fn touches(&self, booking: &Booking) -> bool {
        booking.interval.start() >= self.first_start
    }

    /// What is new for a booking that it touches.
    fn refit(&self, booking: Booking) -> Refit<'_> {
        let company = self.company.applied_to(&booking.company);
        let pays =
            |payer: &&Company| booking.agreement.company == Some(payer.id) || payer.since <= booking.interval.start();
        let paid_by = match self.company {
            Update::Keep => booking.agreement.company,
            Update::Clear | Update::Set(_) => self.payer.as_ref().filter(pays).map(|payer| payer.id),
        };
        Refit { company, paid_by, tier: self.tier, ..Refit::new(booking) }
    }
}

impl<'a> Desk<'a> {
    /// Creates or updates a member. Their bookings under a new plan are priced again, at the rates that were agreed.
    ///
    /// # Errors
    ///
    /// If the tier is unknown, or `from` lies in a month that is over.
    pub fn save_member(&self, _: Staff, update: &MemberUpdate) -> Result<Decision<Saved>> {
        let before = self.member_to_update(update)?;
        let mut journal = Journal::new(self);
        let (member, amendment) = self.updated_member(&journal, before.as_ref(), update)?;
        if update.cancel_bookings && member.plans.at(amendment.since).active {
            return Err(Error::argument("cancel_bookings", "goes only with `active: false`"));
        }
        let mut upcoming = Vec::new();
        if update.active == Some(false) || update.cancel_bookings {
            let window = Interval::since(amendment.first_start);
            upcoming =
                self.ledger().bookings(&BookingFilter { window, member: Some(member.id), ..BookingFilter::ALL })?;
            upcoming.retain(|it| it.status.occupies() && amendment.touches(it) && !it.has_begun(self.now));
        }
        let cancelled = if update.cancel_bookings { std::mem::take(&mut upcoming) } else { Vec::new() };
        for booking in &cancelled {
            journal.withdraw(booking.clone(), "The membership ended")?;
        }
        journal.put_member(before.as_ref(), &member, &amendment)?;
        journal.share_minutes()?;
        let latest = |bookings: Vec<Booking>| bookings.iter().map(|booking| journal.latest(booking).clone()).collect();
        let is_replaced = |plan: &&Plan| before.iter().any(|it| amendment.undoes(it, plan));
        let later_plans = before.iter().flat_map(|before| before.plans.after(amendment.since.max(self.now)));
        let label = amendment.company.applied_to(&None).filter(|_| amendment.payer.is_none());
        let answer = Saved {
            rebilled: journal.ledger.bookings_by_id(&journal.rebilled)?,
            replaced_plans: later_plans.filter(is_replaced).cloned().collect(),
            similar_company: label.map(|label| self.company_like(&label)).transpose()?.flatten(),
            member,
            created: before.is_none(),
            repriced: journal.repriced.clone(),
            upcoming: latest(upcoming),
            cancelled: latest(cancelled),
        };
        journal.close(answer)
    }

    /// A change of address that is sent again finds the member under the new one, and must then change nothing.
    fn member_to_update(&self, update: &MemberUpdate) -> Result<Option<Member>> {
        let named = self.ledger().member(&update.email)?;
        let Some(new_email) = &update.new_email else { return Ok(named) };
        match (named, self.ledger().member(new_email)?) {
            (Some(named), Some(other)) if named.id != other.id => {
                Err(Error::argument("new_email", "is another member's address"))
            }
            (Some(named), _) => Ok(Some(named)),
            (None, Some(moved)) if self.updated_member(&Journal::new(self), Some(&moved), update)?.0 == moved => {
                Ok(Some(moved))
            }
            (None, _) => self.named_member(update.email.as_str()).map(Some),
        }
    }

    /// The member as the update leaves them, and what it does to their plans.
    pub(super) fn updated_member(
        &self,
        journal: &Journal,
        before: Option<&Member>,
        update: &MemberUpdate,
    ) -> Result<(Member, Amendment<'a>)> {
        let email = update.new_email.as_ref().unwrap_or(&update.email);
        if email.is_of_erased_member() || update.email.is_of_erased_member() {
            return Err(Error::argument("email", "is kept for erased members. Add the person under their own address"));
        }
        if before.is_none_or(|before| before.email != *email) {
            refuse_lookalike(&journal.ledger, email)?;
        }
        let amendment = self.amendment(update)?;
        let plans = match before {
            Some(before) => before.plans.amended(amendment.since, |plan| amendment.apply(plan)),
            None => {
                let since = amendment.since.min(self.now);
                let mut first = Plan { since, tier: self.venue.default_tier().id.clone(), company: None, active: true };
                if since == amendment.since {
                    amendment.apply(&mut first);
                }
                Plans::new(first).amended(amendment.since, |plan| amendment.apply(plan))
            }
        };
        let member = Member {
            id: match before {
                Some(before) => before.id,
                None => MemberId(journal.ledger.last_member()?.map_or(1, |last| last.0 + 1)),
            },
            email: email.clone(),
            name: update.name.cleaned("name")?.applied_to(&before.and_then(|before| before.name.clone())),
            role: update.role.or(before.map(|before| before.role)).unwrap_or(Role::Member),
            joined: match before {
                Some(before) if amendment.tier.is_none() && amendment.active != Some(true) => before.joined,
                Some(before) => before.joined.min(amendment.since),
                None if amendment.active == Some(false) => amendment.since.min(self.now),
                None => amendment.since,
            },
            plans,
        };
        Ok((member, amendment))
    }

    fn amendment(&self, update: &MemberUpdate) -> Result<Amendment<'a>> {
        let from = self.first_moment(update.from)?;
        if update.from.is_some() && update.tier.is_none() && update.company == Update::Keep && update.active.is_none() {
            return Err(Error::argument("from", "dates a change of `tier`, `company` or `active`. Give one of them"));
        }
        let company = update.company.cleaned("company")?;
        Ok(Amendment {
            since: from.unwrap_or(self.now),
            first_start: from.unwrap_or(Moment::from_seconds(self.now.seconds() + 1)),
            tier: update.tier.map(|tier| self.venue.tier(tier)).transpose()?,
            payer: self.company_named(company.applied_to(&None).as_deref())?,
            company,
            active: update.active,
        })
    }
}

/// `Ülla@example.com` is another address than `ülla@example.com`, but far more likely means her than a new member.
fn refuse_lookalike(ledger: &dyn Ledger, email: &Email) -> Result<()> {
    let in_lower_case = email.as_str().to_lowercase();
    if in_lower_case == email.as_str() || in_lower_case.is_ascii() {
        return Ok(());
    }
    let Some(member) = ledger.member(&Email::unchecked(&in_lower_case))? else { return Ok(()) };
    Err(Error::argument("email", format!("differs from {} only in its capitals. Give that address", member.email)))
}
