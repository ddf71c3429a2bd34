//! The names under which payers appear in a program that knows its customers only by name.

use std::collections::HashMap;

use reservo_domain::{Invoice, Owner, Recipient};

use super::layout::{Program, cut};
use crate::words;

/// What the payer is called. It is never empty.
pub(super) fn plain_name(payer: &Recipient) -> &str {
    payer.name.as_deref().or(payer.email.as_ref().map(|email| email.as_str())).unwrap_or("Guest")
}

/// A name for each invoice's payer that no other has.
///
/// A person always has their code after it, since a namesake may be billed in another month. A company's name is its
/// own, so it has the code only where the program might not tell it from another.
pub(super) fn names(invoices: &[Invoice], program: Program) -> Vec<String> {
    let usual = |Invoice { payer, .. }: &Invoice| match (payer.owner, plain_name(payer)) {
        (Some(Owner::Company(_)), name) if fitted(name, 0, program) == name => name.to_owned(),
        _ => with_code(payer, program),
    };
    let mut names: Vec<_> = invoices.iter().map(usual).collect();
    let keys: Vec<_> = names.iter().map(|name| words::key(name)).collect();
    let mut counts = HashMap::<_, usize>::new();
    for key in &keys {
        *counts.entry(key).or_default() += 1;
    }
    for ((name, key), invoice) in names.iter_mut().zip(&keys).zip(invoices) {
        if counts.get(key) > Some(&1) {
            *name = with_code(&invoice.payer, program);
        }
    }
    names
}

fn with_code(payer: &Recipient, program: Program) -> String {
    let code = format!(" ({})", payer.code);
    fitted(plain_name(payer), code.len(), program) + &code
}

/// The name as the program takes it, with so many characters to spare.
fn fitted(name: &str, spare: usize, program: Program) -> String {
    let limit = program.limits().name.saturating_sub(spare);
    match program {
        Program::Xero => cut(name, limit).into(),
        // A colon would make it a sub-customer.
        Program::QuickBooks => cut(&name.replace(':', "-"), limit).into(),
    }
}
