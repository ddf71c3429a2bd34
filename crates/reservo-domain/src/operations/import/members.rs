//! Creates and updates members.

use jiff::civil::Date;

use super::{BATCH_ROWS, Importer, MemberOutcome, Store, unless_failed};
use crate::operations::Desk;
use crate::operations::journal::Journal;
use crate::time::add_days;
use crate::{Error, Member, MemberUpdate, Moment, Result, Update};

impl Importer<'_> {
    /// Creates or updates members as [`Desk::save_member`](crate::Desk::save_member) does, except that a value which a
    /// member has already leaves their later plans alone. Beside each update may stand the last day on which they are
    /// active. A second row that contradicts the first for the same email is refused.
    ///
    /// # Errors
    ///
    /// Only if the ledger fails.
    pub fn members(&mut self, rows: &[(MemberUpdate, Option<Date>)], store: Store) -> Result<Vec<MemberOutcome>> {
        let mut outcomes = Vec::new();
        for batch in rows.chunks(BATCH_ROWS) {
            let mut journal = Journal::new(self.desk);
            for (update, last_day) in batch {
                let outcome = self.save(update, *last_day, &mut journal);
                outcomes.push(outcome.or_else(|error| unless_failed(error).map(MemberOutcome::Refused))?);
            }
            store(journal.close(())?.changes, batch.len())?;
        }
        Ok(outcomes)
    }

    fn save(&mut self, update: &MemberUpdate, last_day: Option<Date>, journal: &mut Journal) -> Result<MemberOutcome> {
        let email = &update.email;
        let before = self.members.get(email);
        let leaves = last_day.map(|day| add_days(day, 1));
        let has_left = leaves.is_some_and(|day| self.desk.venue.zone().start_of(day) <= self.desk.now);
        let update = MemberUpdate { active: update.active.filter(|_| !has_left), ..update.clone() };
        let mut steps = vec![self.desk.updated_member(journal, before, &self.what_differs(&update, before)?)?];
        for (active, from) in self.standings(&steps[0].0, leaves, has_left) {
            let standing = MemberUpdate { active: Some(active), from, ..MemberUpdate::new(email.clone()) };
            steps.push(self.desk.updated_member(journal, steps.last().map(|(member, _)| member), &standing)?);
        }
        let member = steps[steps.len() - 1].0.clone();
        let is_first = self.seen.insert(email.clone());
        let outcome = match before {
            Some(before) if *before == member => return Ok(MemberOutcome::Unchanged),
            _ if !is_first => {
                return Err(Error::argument("email", format!("{email} is on an earlier line too, with other details")));
            }
            Some(before) => MemberOutcome::Updated(differences(before, &member, self.desk.now)),
            None => MemberOutcome::Added,
        };
        let mut so_far = before;
        for (member, amendment) in &steps {
            journal.put_member(so_far, member, amendment)?;
            so_far = Some(member);
        }
        self.members.insert(email.clone(), member);
        Ok(outcome)
    }

    /// The changes of standing, each with its day, that make the member leave on this one.
    fn standings(&self, member: &Member, leaves: Option<Date>, has_left: bool) -> Vec<(bool, Option<Date>)> {
        let Desk { venue, now, open_month, .. } = *self.desk;
        let Some(leaves) = leaves else { return Vec::new() };
        if has_left {
            // Days on which someone has been a member again since then keep their fee.
            let plans = Vec::from_iter(member.plans.onward(venue.zone().start_of(leaves)));
            let came_back = plans.array_windows().any(|[left, back]| !left.active && back.active && back.since <= now);
            return vec![(false, (!came_back).then_some(leaves.max(open_month.first())))];
        }
        // It replaces the last day that they had, but not a pause that they come back from.
        let last_active = member.plans.onward(now).filter(|plan| plan.active).last();
        let old_leaving = last_active.and_then(|plan| member.plans.after(plan.since.max(now)).next());
        let was_to_leave = old_leaving.map(|plan| venue.zone().date(plan.since)).filter(|day| *day < leaves);
        was_to_leave.map(|day| (true, Some(day))).into_iter().chain([(false, Some(leaves))]).collect()
    }

    fn what_differs<'u>(&self, update: &MemberUpdate<'u>, before: Option<&Member>) -> Result<MemberUpdate<'u>> {
        let Some(plan) = before.map(|member| member.plans.at(self.desk.now)) else { return Ok(update.clone()) };
        let is_same_company = update.company.cleaned("company")?.applied_to(&plan.company) == plan.company;
        Ok(MemberUpdate {
            tier: update.tier.filter(|tier| !self.desk.venue.tier(tier).is_ok_and(|tier| tier.id == plan.tier)),
            company: if is_same_company { Update::Keep } else { update.company },
            active: update.active.filter(|active| *active != plan.active),
            ..update.clone()
        })
    }
}

fn differences(before: &Member, after: &Member, now: Moment) -> Vec<&'static str> {
    let [old, new] = [before, after].map(|member| member.plans.at(now));
    let leaves =
        |member: &Member| Vec::from_iter(member.plans.after(now).filter(|plan| !plan.active).map(|plan| plan.since));
    let differences = [
        ("name", before.name != after.name),
        ("role", before.role != after.role),
        ("tier", old.tier != new.tier),
        ("company", old.company != new.company),
        ("active", old.active != new.active),
        ("last_day", leaves(before) != leaves(after)),
    ];
    differences.into_iter().filter(|(_, differs)| *differs).map(|(name, _)| name).collect()
}
