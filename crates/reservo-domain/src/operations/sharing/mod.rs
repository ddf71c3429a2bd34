//! No included minute is wasted: those that come free go to the bookings that still owe, in the order of their making.
//!
//! All of it is worked out on copies, so a booking that loses some minutes and gains others changes only once.

mod handing_out;
mod refitting;
mod stirring;

use std::collections::btree_map::Entry::{Occupied, Vacant};
use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;

pub(super) use self::refitting::Refit;
pub(super) use self::stirring::{Due, stirred};
use super::journal::{Journal, Record};
use crate::planning::{Funds, Scene, at_least_zero};
use crate::{
    Action, Actor, Booking, BookingId, Draw, FreeExit, Fund, Ledger, Member, MemberId, Money, Month, Owner, PackId,
    Result, Source,
};

/// A booking whose price followed its holder's plan, or the included minutes that it can have.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repriced {
    /// The booking at its new price.
    pub booking: Booking,
    /// The total that it had.
    pub total_before: Money,
}

/// The bookings that one round of sharing has changed so far, and the funds as those leave them.
pub(super) struct Sharing<'a> {
    scene: Scene<'a>,
    funds: Funds,
    members: BTreeMap<MemberId, Member>,
    /// For each of a member's months that has been read, the bookings that count in it.
    counting: BTreeMap<(MemberId, Month), Vec<BookingId>>,
    /// Each booking as it is stored, and as it is now.
    changed: BTreeMap<BookingId, (Booking, Booking)>,
    changed_by_owner: BTreeSet<(Owner, BookingId)>,
    due: BTreeSet<Due>,
}

impl Sharing<'_> {
    /// Reads how much of the fund is used, unless that is known.
    fn read(&mut self, fund: &Fund, owners: impl Iterator<Item = Owner>) -> Result<()> {
        let scene = &self.scene;
        match *fund {
            Fund::FreeUses(member, month, _) => self.funds.read_months(scene, Owner::Member(member), month..=month)?,
            Fund::Pool(company, month) => self.funds.read_months(scene, Owner::Company(company), month..=month)?,
            Fund::Allowance(member, month) => self.read_allowance(member, month)?,
            Fund::Pack(_) => {
                for owner in owners {
                    self.funds.read_packs(scene, owner, scene.open_month.first())?;
                }
            }
        }
        Ok(())
    }

    fn read_allowance(&mut self, member: MemberId, month: Month) -> Result<()> {
        if let Vacant(unread) = self.counting.entry((member, month)) {
            let usage = self.scene.ledger.usage(member, month.days())?;
            self.funds.note_usage(member, &usage);
            unread.insert(usage.iter().map(|usage| usage.booking).collect());
        }
        if let Vacant(unread) = self.members.entry(member) {
            self.scene.ledger.members_by_id(&[member])?.pop().map(|member| unread.insert(member));
        }
        Ok(())
    }

    /// What the source has left for this booking, once it has been read: minutes or, of free uses, uses.
    fn left(&self, booking: &Booking, source: Source) -> u32 {
        let Self { scene, funds, .. } = self;
        let tier = &booking.agreement.tier;
        let left = booking.fund(source).and_then(|fund| match fund {
            Fund::FreeUses(member, month, room) => {
                Some(funds.free_uses_left(member, tier, month, scene.venue.room_by_id(&room)?))
            }
            Fund::Allowance(member, month) => {
                Some(funds.allowance_left(scene, self.members.get(&member)?, tier, month))
            }
            Fund::Pool(company, month) => Some(funds.pool_left(company, month)),
            Fund::Pack(id) => {
                let pack = funds.pack(booking.owners(), id)?;
                pack.is_valid_on(booking.local_start().date()).then(|| funds.pack_left(pack))
            }
        });
        left.map_or(0, at_least_zero)
    }

    /// A booking draws on the source with the lower rank first.
    fn rank(&self, booking: &Booking, source: Source) -> (u8, Option<(Date, PackId)>) {
        match source {
            Source::FreeUse => (0, None),
            Source::Allowance => (1, None),
            Source::Pool => (2, None),
            Source::Pack(id) => (3, self.funds.pack(booking.owners(), id).map(|pack| pack.rank())),
        }
    }

    /// Counts a change to a booking, and notes the funds that it stirs.
    fn replace(&mut self, before: Booking, after: Booking) -> Result<()> {
        if before == after {
            return Ok(());
        }
        let mut moves: BTreeMap<Fund, [u32; 2]> = BTreeMap::new();
        for (side, booking) in [&before, &after].into_iter().enumerate() {
            booking.draws().for_each(|(fund, Draw { minutes, .. })| moves.entry(fund).or_default()[side] = minutes);
        }
        for (fund, [had, has]) in moves.into_iter().filter(|(_, [had, has])| had != has) {
            self.read(&fund, before.owners().chain(after.owners()))?;
            self.funds.count(&fund, had, has);
        }
        self.due.extend(stirred(&before, &after));
        self.changed_by_owner.extend(after.owners().map(|owner| (owner, after.id)));
        match self.changed.entry(after.id) {
            Occupied(mut changed) => changed.get_mut().1 = after,
            Vacant(first) => _ = first.insert((before, after)),
        }
        Ok(())
    }
}

impl Journal<'_> {
    /// Hands out the minutes that this operation has set free.
    pub(super) fn share_minutes(&mut self) -> Result<()> {
        if self.unshared.is_empty() { Ok(()) } else { self.refit(Vec::new()) }
    }

    /// Puts these bookings under new circumstances, hands out the minutes that are free then, and records it all.
    pub(super) fn refit(&mut self, refits: Vec<Refit>) -> Result<()> {
        let counts = self.ledger.books()?.map_or(self.desk.counts, |books| books.counts);
        let mut sharing = Sharing {
            due: std::mem::take(&mut self.unshared),
            scene: Scene { ledger: &self.ledger, counts, ..self.desk.scene() },
            funds: Funds::default(),
            members: BTreeMap::new(),
            counting: BTreeMap::new(),
            changed: BTreeMap::new(),
            changed_by_owner: BTreeSet::new(),
        };
        sharing.refit(refits)?;
        sharing.hand_out()?;
        let changed = Vec::from_iter(sharing.changed.into_values().filter(|(before, after)| before != after));
        self.read_ahead(changed.iter().map(|(before, _)| before))?;
        changed.into_iter().try_for_each(|(before, after)| self.record_revision(before, after))?;
        self.read_ahead(std::iter::empty())?;
        self.unshared.clear();
        Ok(())
    }

    fn record_revision(&mut self, before: Booking, mut after: Booking) -> Result<()> {
        let is_repriced = after.price != before.price;
        if !is_repriced && after.company == before.company && after.agreement.company == before.agreement.company {
            return self.update_quietly(before, after, "Included hours");
        }
        let has_other_payer = after.agreement.company != before.agreement.company;
        // Whoever pays now has not agreed to what a company was to pay.
        let is_dearer = after.price.total > before.price.total
            || (has_other_payer
                && before.agreement.company.is_some()
                && after.status.occupies()
                && after.price.total > Money::ZERO);
        if has_other_payer {
            self.rebilled.push(after.id);
        }
        if is_dearer && !after.has_begun(self.desk.now) {
            after.free_exit.get_or_insert(FreeExit::Repriced);
        }
        let (action, why) = match is_repriced {
            true if after.agreement.tier != before.agreement.tier => (Action::Repriced, "Change of plan"),
            true => (Action::Repriced, "Included hours"),
            false => (Action::Changed, "company"),
        };
        let total_before = before.price.total;
        let id = after.id;
        self.update(before, after, Record { by: Actor::System, action, note: Some(why.into()), on_the_bill: why })?;
        // What one member gives back to a pool may go to a colleague, of whom they learn nothing.
        let shown = self.ledger.changes.bookings.get(&id).filter(|it| is_repriced && self.desk.may_see(it)).cloned();
        self.repriced.extend(shown.map(|booking| Repriced { booking, total_before }));
        Ok(())
    }
}
