//! Keeps one booking's lines in step with the booking.

use std::collections::BTreeMap;

use super::{BillId, Covered, Entry, EntryKind, Payer, Today};
use crate::{Booking, Hundredths, LocalTime, Money, Owed};

const DEPOSIT: &str = "Refundable deposit";

/// A booking, with the name that its holder has now.
#[derive(Clone, Copy)]
pub(crate) struct Billed<'a> {
    pub booking: &'a Booking,
    pub name: Option<&'a str>,
}

impl Billed<'_> {
    fn payer(self) -> Payer {
        let Self { booking, name } = self;
        let member = booking.holder.member().cloned();
        Payer {
            member,
            guest_email: booking.holder.guest_email().cloned(),
            name: name.map(str::to_owned),
            company: booking.company.clone(),
            paid_by: booking.agreement.company,
        }
    }

    fn has_payer_of(self, other: Self) -> bool {
        let [ours, theirs] = [self.booking, other.booking];
        // A company that pays is known by its id, however its name is written.
        let is_same_label = ours.agreement.company.is_some() || ours.company == theirs.company;
        ours.holder == theirs.holder && ours.agreement.company == theirs.agreement.company && is_same_label
    }

    /// The words name the room and the time, as a statement is read without the booking at hand.
    fn words(self, what: &str) -> String {
        format!("{what}: {}, {}", self.booking.room, self.booking.local_start().readable())
    }

    fn line(self, kind: EntryKind, date: LocalTime, description: String, owed: Owed) -> Entry {
        Entry {
            bill: BillId::Booking(self.booking.id),
            number: 0,
            kind,
            date,
            payer: self.payer(),
            room: Some(self.booking.room.clone()),
            description,
            owed,
            tax_percent: if kind == EntryKind::Deposit { Hundredths(0) } else { self.booking.agreement.tax.percent },
            minutes: Covered::default(),
            allowance_month: self.booking.local_start().month(),
        }
    }
}

/// All lines of one booking, by number.
pub(crate) struct Bill {
    today: Today,
    pub lines: Vec<Entry>,
}

impl Bill {
    pub(crate) fn new(today: Today, lines: Vec<Entry>) -> Self {
        Self { today, lines }
    }

    /// What a credit at this tax rate may come to. A charge that has a rate of its own is only there for its return.
    pub(crate) fn creditable(&self, booking: &Booking, tax_percent: Hundredths) -> Owed {
        let apart = self.adjustments_by_rate().into_iter().filter(|(rate, sum)| {
            *rate != tax_percent && *rate != booking.agreement.tax.percent && sum.total > Money::ZERO
        });
        let lines = self.lines.iter().filter(|line| line.kind != EntryKind::Deposit);
        lines.map(|line| line.owed).sum::<Owed>() - apart.map(|(_, sum)| sum).sum()
    }

    /// The charges and credits that count towards the booking's price.
    pub(crate) fn adjustments(&self, booking: &Booking) -> Money {
        self.balance(booking).total - self.billed().0.total
    }

    /// What has been billed as a deposit, and not returned.
    pub(crate) fn deposit(&self) -> Money {
        self.of_kind(EntryKind::Deposit).map(|line| line.owed.total).sum()
    }

    fn balance(&self, booking: &Booking) -> Owed {
        self.creditable(booking, booking.agreement.tax.percent)
    }

    fn adjustments_by_rate(&self) -> BTreeMap<Hundredths, Owed> {
        let mut sums = BTreeMap::<_, Owed>::new();
        for line in self.of_kind(EntryKind::Adjustment) {
            let sum = sums.entry(line.tax_percent).or_default();
            *sum = *sum + line.owed;
        }
        sums
    }

    /// Bills a new booking.
    pub(crate) fn begin(&mut self, billed: Billed) {
        self.open(billed);
        self.hold_deposit(billed, billed.booking.price.deposit);
    }

    /// Bills a booking in a place where it has no line yet: at its start or, if that month is over, today.
    fn open(&mut self, billed: Billed) {
        let start = billed.booking.local_start();
        let what = if billed.booking.status.occupies() { "Booking" } else { "Cancellation fee" };
        if !self.today.is_open(start) {
            return self.correct(billed, self.today.time, &format!("{what}, entered later"));
        }
        let Some(line) = self.difference(billed, start, what) else { return };
        if self.lines.first().is_none_or(|first| first.number > 0) {
            self.lines.insert(0, line);
        } else {
            self.append(line);
        }
    }

    /// Follows a change to the booking. `why` describes a line that corrects one whose date has come.
    pub(crate) fn follow(&mut self, before: Billed, after: Billed, why: &str) {
        let floor = self.balance(before.booking).total.min(Money::ZERO);
        let has_other_payer = !after.has_payer_of(before);
        let has_left = has_other_payer || !after.booking.has_place_of(before.booking);
        let old_start = before.booking.local_start();
        let has_begun = !self.today.is_to_come(old_start);

        let is_waiting = |line: &mut Entry| !has_begun && line.date.moment == old_start.moment;
        let waiting: Vec<_> = self.lines.extract_if(.., is_waiting).collect();
        let reversed = if has_left { self.reversals(before, has_other_payer) } else { Vec::new() };
        // Adjustments whose date has not come move with the booking, and keep their numbers.
        for line in waiting.into_iter().filter(|line| line.kind == EntryKind::Adjustment) {
            let moved = after.line(line.kind, self.later_date(after), line.description, line.owed);
            self.lines.push(Entry { number: line.number, tax_percent: line.tax_percent, ..moved });
        }
        self.lines.sort_by_key(|line| line.number);
        for reversal in reversed {
            let what = if reversal.kind == EntryKind::Deposit { DEPOSIT } else { "Charges" };
            let handed_on = (reversal.kind != EntryKind::Price).then(|| Entry {
                tax_percent: reversal.tax_percent,
                ..after.line(reversal.kind, self.date_of(reversal.kind, after), after.words(what), -reversal.owed)
            });
            self.append(reversal);
            handed_on.into_iter().for_each(|line| self.append(line));
        }

        if has_left || (!has_begun && self.billed() == Default::default()) {
            self.open(after);
        } else {
            self.correct(after, self.later_date(after), why);
        }
        self.take_back_credit(after, floor);
        // Once the room has been used, only staff can tell how much of the deposit is to go back.
        let is_called_off = before.booking.status.occupies() && !after.booking.status.occupies() && !has_begun;
        let more = after.booking.price.deposit - before.booking.price.deposit;
        self.hold_deposit(after, if is_called_off { Money::ZERO } else { (self.deposit() + more).at_least_zero() });
    }

    /// Brings the deposit to this amount.
    fn hold_deposit(&mut self, billed: Billed, amount: Money) {
        let total = amount - self.deposit();
        if total != Money::ZERO {
            let words = billed.words(if total > Money::ZERO { DEPOSIT } else { "Deposit returned" });
            self.adjust(billed, EntryKind::Deposit, total, Hundredths(0), words);
        }
    }

    /// Adds a line that does not follow from the price, and gives its date.
    pub(crate) fn adjust(
        &mut self,
        billed: Billed,
        kind: EntryKind,
        total: Money,
        tax_percent: Hundredths,
        reason: String,
    ) -> LocalTime {
        let date = self.date_of(kind, billed);
        let line = billed.line(kind, date, reason, Owed::containing(total, tax_percent));
        self.append(Entry { tax_percent, ..line });
        date
    }

    /// A deposit is only of use if it is billed before the booking, so it does not wait for the start.
    fn date_of(&self, kind: EntryKind, billed: Billed) -> LocalTime {
        if kind == EntryKind::Deposit { self.today.time } else { self.later_date(billed) }
    }

    /// A later line is dated when it happens, but not before the start.
    fn later_date(&self, billed: Billed) -> LocalTime {
        Some(billed.booking.local_start()).filter(|start| self.today.is_to_come(*start)).unwrap_or(self.today.time)
    }

    fn of_kind(&self, kind: EntryKind) -> impl Iterator<Item = &Entry> {
        self.lines.iter().filter(move |line| line.kind == kind)
    }

    /// The money and the minutes that are billed for the price.
    fn billed(&self) -> (Owed, Covered) {
        let lines = || self.of_kind(EntryKind::Price);
        (lines().map(|line| line.owed).sum(), lines().map(|line| line.minutes).sum())
    }

    /// The line that brings what is billed for the price to what the booking owes, if any is needed.
    fn difference(&self, billed: Billed, date: LocalTime, what: &str) -> Option<Entry> {
        let (owed_so_far, minutes_so_far) = self.billed();
        let owed = billed.booking.owed() - owed_so_far;
        let minutes = Covered::of(billed.booking) - minutes_so_far;
        (owed != Owed::default() || minutes != Covered::default())
            .then(|| Entry { minutes, ..billed.line(EntryKind::Price, date, billed.words(what), owed) })
    }

    fn correct(&mut self, billed: Billed, date: LocalTime, what: &str) {
        if let Some(line) = self.difference(billed, date, what) {
            self.append(line);
        }
    }

    /// Lines that undo, today, what is billed for the price and, if asked, the adjustments too.
    fn reversals(&self, before: Billed, with_adjustments: bool) -> Vec<Entry> {
        let mut sums: BTreeMap<(EntryKind, Hundredths), (Owed, Covered)> = BTreeMap::new();
        for line in self.lines.iter().filter(|line| with_adjustments || line.kind == EntryKind::Price) {
            let (owed, minutes) = sums.entry((line.kind, line.tax_percent)).or_default();
            *owed = *owed + line.owed;
            *minutes = *minutes + line.minutes;
        }
        sums.retain(|_, sum| *sum != Default::default());
        let words = before.words(if with_adjustments { "Billed to another payer" } else { "Moved" });
        let reversal = |((kind, tax_percent), (owed, minutes)): (_, (Owed, Covered))| Entry {
            tax_percent,
            minutes: -minutes,
            ..before.line(kind, self.today.time, words.clone(), -owed)
        };
        sums.into_iter().map(reversal).collect()
    }

    /// Takes back as much of a credit as would take the bill below the floor.
    fn take_back_credit(&mut self, billed: Billed, floor: Money) {
        for (tax_percent, credit) in self.adjustments_by_rate() {
            let balance = self.balance(billed.booking);
            let total = (floor - balance.total).min(-credit.total);
            if total > Money::ZERO {
                // A bill that comes to nothing must come to no tax either.
                let tax = if total == -credit.total { -credit.tax } else { (-balance.tax).clamp(Money::ZERO, total) };
                let words = billed.words("Credit withdrawn");
                let line = billed.line(EntryKind::Adjustment, self.later_date(billed), words, Owed { total, tax });
                self.append(Entry { tax_percent, ..line });
            }
        }
    }

    fn append(&mut self, line: Entry) {
        let number = self.lines.last().map_or(1, |last| last.number.saturating_add(1));
        self.lines.push(Entry { number, ..line });
    }
}
