//! A call with a `request_id` is carried out once, however often it is sent.

use xxhash_rust::xxh64::xxh64;

use super::Desk;
use crate::{Actor, Decision, Error, Receipt, Result, text};

/// The answer to a call that has a `request_id`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer<T> {
    /// The call is new, and this is what came of it.
    Done(T),
    /// It was carried out before. This is what was kept of its answer.
    DoneBefore(String),
}

impl Desk<'_> {
    /// Runs an operation unless this caller has already sent it under this id, within [`Receipt::VALID_MINUTES`].
    ///
    /// `arguments` is the call in any fixed form. It should be what the caller wrote, since `tomorrow` means another
    /// day when it is resent after midnight. `keep` turns the answer into what a resent call gets back.
    ///
    /// A new id is a new wish: the operation does not compare it with earlier calls, and may book a second desk.
    ///
    /// # Errors
    ///
    /// The operation's own, which leaves the id unused. [`Error::InvalidArgument`] if the id was used for another call.
    pub fn once<T>(
        &self,
        request_id: &str,
        arguments: &[u8],
        operation: impl FnOnce(&Desk) -> Result<Decision<T>>,
        keep: impl FnOnce(&T) -> String,
    ) -> Result<Decision<Answer<T>>> {
        let caller = match &self.actor {
            Actor::Visitor => return Err(Error::MembersOnly),
            Actor::Member(member) => Actor::Member(member.id),
            Actor::FrontDesk => Actor::FrontDesk,
            Actor::System => Actor::System,
        };
        let request_id = request_id.trim();
        text::clean("request_id", Some(request_id))?;
        if request_id.contains(char::is_control) {
            return Err(Error::argument("request_id", "must be one line of text"));
        }
        let digest = xxh64(arguments, 0);
        let earlier = self.ledger().receipt(&caller, request_id)?;
        match earlier.filter(|receipt| self.now <= receipt.at.plus(Receipt::VALID_MINUTES)) {
            Some(receipt) if receipt.answer == text::ERASED => Err(Error::argument(
                "request_id",
                "was used for a call that was done, and whose answer was erased with a person. Look its result up",
            )),
            Some(receipt) if receipt.digest == digest => Ok(Decision::unchanged(Answer::DoneBefore(receipt.answer))),
            Some(_) => Err(Error::argument("request_id", "was already used for another call. Give this one a new id")),
            None => {
                let mut decision = operation(&Desk { is_new_wish: true, ..self.clone() })?;
                let answer = keep(&decision.answer);
                decision.changes.receipts.push(Receipt {
                    caller,
                    request_id: request_id.into(),
                    digest,
                    at: self.now,
                    answer,
                });
                Ok(decision.map(Answer::Done))
            }
        }
    }
}
