//! Takes credits off the charges of one draft, for a program that refuses a negative line.

use reservo_domain::{Money, Owed, Venue};

use super::draft::Row;

/// Leaves only rows that charge something, and gives the credits that had nothing to be taken off.
///
/// A credit goes to its own booking first, and then to the payer's other charges. It never changes its account or its
/// tax rate. The totals of what is left and what is given add up to what the rows came to.
pub(super) fn take_credits<'a>(venue: &Venue, rows: &mut Vec<Row<'a>>) -> Vec<Row<'a>> {
    rows.sort_by_key(|row| (row.posting, row.bill, row.position));
    rows.chunk_by_mut(|a, b| a.posting == b.posting && a.bill == b.bill).for_each(|rows| offset(venue, rows));
    rows.chunk_by_mut(|a, b| a.posting == b.posting).for_each(|rows| offset(venue, rows));
    rows.sort_by_key(|row| row.position);

    let credits = rows.extract_if(.., |row| row.owed.total < Money::ZERO).collect();
    rows.retain(|row| row.owed.total > Money::ZERO);
    for Row { owed, .. } in rows {
        // Each line's tax was rounded by itself, so a difference can have a cent too much or too little.
        owed.tax = owed.tax.clamp(Money::ZERO, owed.total);
    }
    credits
}

fn offset(venue: &Venue, rows: &mut [Row]) {
    let (credits, charges): (Vec<_>, Vec<_>) = rows.iter_mut().partition(|row| row.owed.total < Money::ZERO);
    let mut charges = charges.into_iter().filter(|row| row.owed.total > Money::ZERO);
    let mut current = charges.next();
    for credit in credits {
        while credit.owed.total < Money::ZERO
            && let Some(charge) = &mut current
        {
            let rest = charge.owed + credit.owed;
            if rest.total > Money::ZERO {
                charge.description +=
                    &format!("; less {} for {}", venue.amount(-credit.owed.total), credit.description);
                charge.owed = rest;
                credit.owed = Owed::default();
            } else {
                charge.owed = Owed::default();
                credit.owed = rest;
                current = charges.next();
            }
        }
    }
}
