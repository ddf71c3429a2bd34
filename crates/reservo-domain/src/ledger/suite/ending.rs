//! The end of the story, in which a member and a guest leave, and are erased.

use super::story::{AWKWARD, PEOPLE, hour};
use crate::{
    BookingFilter, BookingRequest, ChangeSet, ChargeRequest, Customer, Desk, Email, EntryKind, Identity, Ledger,
    MemberUpdate, Money, Period, Result, Venue,
};

pub(super) const STEPS: u32 = 7;

/// Hours of the story: after its last booking, and some months later.
const LEAVING: u32 = 24 * 120;
const ERASING: u32 = 24 * 200;

/// The changes of one call, which must not be refused.
pub(super) fn step(venue: &Venue, step: u32, ledger: &dyn Ledger) -> Result<ChangeSet> {
    let now = hour(if step < 3 { LEAVING } else { ERASING });
    let desk = Desk::open(venue, ledger, &Identity::FrontDesk, now)?;
    let staff = desk.require_staff("test")?;
    let (leaver, name) = PEOPLE[0];
    let book_with_receipt = |request_id: &str, room| {
        let stayer = desk.named_member(PEOPLE[1].0)?;
        let request = BookingRequest {
            customer: Some(Customer::Member(&stayer)),
            title: Some(name),
            ..BookingRequest::new(room, Period::lasting(now.plus(60), 60))
        };
        Ok(desk.once(request_id, &[], |desk| desk.book(&request), |_| leaver.into())?.changes)
    };
    match step {
        0 => {
            let update = MemberUpdate { active: Some(false), ..MemberUpdate::new(Email::unchecked(leaver)) };
            Ok(desk.save_member(staff, &update)?.changes)
        }
        1 => return_deposits(&desk, ledger),
        2 => book_with_receipt("lapsing", "loft"),
        3 => book_with_receipt("1", "loft"),
        4 => book_with_receipt(name, "seat"),
        5 => Ok(desk.erase(staff, leaver)?.changes),
        _ => Ok(desk.erase(staff, "Noa")?.changes),
    }
}

/// Each return is decided on top of those before it.
fn return_deposits(desk: &Desk, ledger: &dyn Ledger) -> Result<ChangeSet> {
    let mut all = desk.settle().changes;
    for booking in ledger.bookings(&BookingFilter::ALL)? {
        let deposits = ledger.bills(&[booking.id])?.into_iter().filter(|line| line.kind == EntryKind::Deposit);
        let held: Money = deposits.map(|line| line.owed.total).sum();
        if held > Money::ZERO {
            let so_far = crate::MemoryLedger::over(ledger, all.clone());
            let desk = Desk::open(desk.venue(), &so_far, &Identity::FrontDesk, desk.now())?;
            let request = ChargeRequest { is_deposit: true, ..ChargeRequest::new(booking.id, -held, AWKWARD) };
            let changes = desk.add_charge(desk.require_staff("test")?, &request)?.changes;
            all.bookings.extend(changes.bookings);
            all.replaced.extend(changes.replaced);
            all.entries.extend(changes.entries);
            all.events.extend(changes.events);
        }
    }
    Ok(all)
}
