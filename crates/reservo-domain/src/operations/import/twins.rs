//! Finds the booking that a row stands for where no id tells: one that was made here too, came from another source or
//! under another id, or was imported by Reservo 0.1.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::bookings::{Row, Run};
use super::dropping::{Absence, Known};
use super::pairing::{Pair, Pairing};
use super::wanted::blocked_unit;
use super::{BATCH_ROWS, RowHolder};
use crate::planning::Timetable;
use crate::{Booking, BookingId, Kind, Origin, OriginFilter, Place, Result, Stated};

/// A booking that no row has claimed.
struct Twin {
    booking: Booking,
    /// The booking as it is or, if it has left that place, as its source has it.
    stated: Stated,
    origin: Option<Origin>,
}

/// Those at each place, by their kind and their holder.
type Twins = HashMap<(Place, Kind, u64), Vec<Twin>>;

impl<'a> Run<'a> {
    pub(super) fn adopt_twins<'r>(&mut self, pairing: &mut Pairing<'r, 'a>) -> Result<()> {
        if pairing.new.is_empty() {
            return Ok(());
        }
        let mut claimed: HashSet<_> =
            pairing.pairs.iter().map(|pair| pair.origin.booking).chain(self.bookings_named()).collect();
        for batch in std::mem::take(&mut pairing.new).chunks(BATCH_ROWS) {
            let mut twins = self.twins_at(batch, &claimed)?;
            for row in batch {
                let Some(twin) = self.take_twin(row, &mut twins) else {
                    pairing.new.push(row);
                    continue;
                };
                claimed.insert(twin.booking.id);
                if let Some(origin) = twin.origin.as_ref().filter(|origin| *origin.source != *self.source()) {
                    self.leave_to_its_source(row, origin, &twin.booking);
                } else {
                    // Its own title and order count as changes that were made here. A missing holder does not.
                    let before = twin.origin.map_or(row.stated.clone(), |origin| origin.stated);
                    let stated = Stated { place: twin.stated.place, holder: twin.stated.holder, ..before };
                    let origin = Origin { stated, ..self.origin(row, twin.booking.id) };
                    pairing.pairs.push(Pair { row, origin, is_adopted: true });
                }
            }
        }
        Ok(())
    }

    /// A row that overlaps a missing booking of the same person in the same room is a move. If it were taken as new, a
    /// clash would cost them the booking that they have.
    pub(super) fn adopt_overlapping<'r>(
        &self,
        pairing: &mut Pairing<'r, 'a>,
        unpaired: &[Origin],
        known: &Known,
    ) -> Result<()> {
        if !self.options.cancel_missing || pairing.new.is_empty() {
            return Ok(());
        }
        // A date of a repeating event would bring its series along, and is left to its id.
        let is_missing = |it: &&Origin| it.occurrence.is_none() && known.absence_of(it) == Some(Absence::Unmentioned);
        let missing = Vec::from_iter(unpaired.iter().filter(is_missing));
        let whose = |stated: &Stated| (stated.holder, stated.is_nameless().then_some(stated.title));
        let mut movable = HashMap::<_, BTreeMap<_, &Origin>>::new();
        for batch in missing.chunks(BATCH_ROWS) {
            for (&origin, booking) in batch.iter().zip(self.bookings_of(batch.iter().copied())?) {
                let Origin { stated, .. } = origin;
                if booking.status.occupies() && !booking.has_begun(self.desk.now) && Stated::of(&booking) == *stated {
                    let same = movable.entry((&stated.place.room, booking.kind, whose(stated))).or_default();
                    same.insert((stated.interval().start(), Some(booking.id)), origin);
                }
            }
        }
        let mut take = |row: &'r Row<'a>| {
            let interval = row.stated.interval();
            let same = movable.get_mut(&(&row.stated.place.room, row.given.kind, whose(&row.stated)))?;
            let (&key, latest) = same.range(..(interval.end(), None)).next_back()?;
            (row.given.occurrence.is_none() && latest.stated.interval().overlaps(interval))
                .then(|| same.remove(&key))?
        };
        for row in std::mem::take(&mut pairing.new) {
            match take(row) {
                Some(origin) => pairing.pairs.push(Pair { row, origin: origin.clone(), is_adopted: false }),
                None => pairing.new.push(row),
            }
        }
        Ok(())
    }

    /// An equal booking, or else one that the same person has at the same place.
    fn take_twin(&self, row: &Row, twins: &mut Twins) -> Option<Twin> {
        if twins.is_empty() {
            return None;
        }
        let room = self.desk.venue.room_by_id(&row.given.room)?;
        let blocked = if row.given.kind == Kind::Block { blocked_unit(room, row.given).ok()? } else { None };
        let has_its_unit = |twin: &Twin| twin.booking.room != room.id || room.unit_blocked_by(&twin.booking) == blocked;
        let mut take = |holder: u64, fits: &dyn Fn(&Twin) -> bool| {
            let same = twins.get_mut(&(row.stated.place.clone(), row.given.kind, holder))?;
            Some(same.remove(same.iter().position(|twin| fits(twin) && has_its_unit(twin))?))
        };
        let is_like = |stated: &Stated| stated.title == row.stated.title && stated.order == row.stated.order;
        let is_equal =
            |twin: &Twin| is_like(&twin.stated) || twin.origin.as_ref().is_some_and(|it| is_like(&it.stated));
        let is_named = !row.stated.is_nameless();
        // Nothing but its id tells one nameless desk of a source from the next.
        let is_one_of_several = !is_named && room.count.is_some();
        let is_own = |twin: &Twin| twin.origin.as_ref().is_some_and(|origin| *origin.source == *self.source());
        // 0.1 made nameless guests of the organizers that it did not know.
        let has_organizer = matches!(row.given.details.holder, RowHolder::Organizer { .. });
        let nameless = Stated::nameless_holder();
        take(row.stated.holder, &|twin| is_equal(twin) && !(is_one_of_several && is_own(twin)))
            .or_else(|| take(nameless, &|twin| has_organizer && twin.origin.is_none() && is_equal(twin)))
            .or_else(|| take(row.stated.holder, &|twin| is_named && twin.origin.is_none()))
    }

    fn twins_at(&self, rows: &[&Row], claimed: &HashSet<BookingId>) -> Result<Twins> {
        let mut twins = Twins::new();
        let Some((rooms, window)) = self.reach_of(rows) else { return Ok(twins) };
        let timetable = Timetable::read(&self.desk.scene(), rooms, window)?;
        let places = HashSet::<_>::from_iter(rows.iter().map(|row| &row.stated.place));
        let mut ids = BTreeSet::new();
        for Place { room, interval } in &places {
            ids.extend(timetable.bookings_at(self.desk.venue.room(room)?, *interval));
        }
        let mut put = |booking: Booking, stated: Stated, origin| {
            let key = (stated.place.clone(), booking.kind, stated.holder);
            twins.entry(key).or_default().push(Twin { booking, stated, origin });
        };
        let ledger = self.desk.ledger();
        let present = Vec::from_iter(ids.iter().copied().filter(|id| !claimed.contains(id)));
        let origins = ledger.origins(OriginFilter::Bookings(&present))?;
        let mut origins: HashMap<_, _> = origins.into_iter().map(|origin| (origin.booking, origin)).collect();
        for booking in ledger.bookings_by_id(&present)? {
            let stated = Stated::of(&booking);
            let origin = origins.remove(&booking.id);
            put(booking, stated, origin);
        }

        // What another source brought to one of these places may have been moved or cancelled here since.
        let starts = Vec::from_iter(BTreeSet::from_iter(places.iter().map(|place| place.interval.start())));
        let mut left = ledger.origins(OriginFilter::Starts(&starts))?;
        left.retain(|origin| *origin.source != *self.source() && places.contains(&origin.stated.place));
        left.retain(|origin| !ids.contains(&origin.booking) && !claimed.contains(&origin.booking));
        for (booking, origin) in self.bookings_of(left.iter())?.into_iter().zip(left) {
            put(booking, origin.stated.clone(), Some(origin));
        }
        Ok(twins)
    }
}
