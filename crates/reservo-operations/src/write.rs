//! What all writes share: a `request_id` makes a call safe to send again.

use std::borrow::Cow;

use reservo_domain::{Answer, Decision, Desk, Error, LedgerError, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Value, json};

use crate::operation::Call;
use crate::views::BookingView;
use crate::{Effect, Operation};

/// The input of an operation that changes something.
pub(crate) trait Write: Serialize + Sized {
    const NAME: &'static str;

    type Output: Serialize;

    fn request_id(&self) -> Option<&str>;

    fn decide(&self, desk: &Desk) -> Result<Decision<Self::Output>>;

    /// Turns the first answer into the one for a resent call.
    fn answer_again(&self, desk: &Desk, answer: &mut Value) -> Result<()>;

    fn operation(title: &'static str, effect: Effect) -> Operation<Self, Reply<Self::Output>> {
        Operation::new(Self::NAME, title, effect, run)
    }
}

/// Either has the schema of `T`.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Reply<T> {
    First(T),
    Again(Value),
}

impl<T: JsonSchema> JsonSchema for Reply<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}

fn run<W: Write>(&Call { desk, transaction, .. }: &Call, input: &W) -> Result<Reply<W::Output>> {
    let Some(request_id) = input.request_id() else { return transaction.store(input.decide(desk)?).map(Reply::First) };
    let arguments = json!([W::NAME, input]).to_string();
    let keep = |output: &W::Output| json!(output).to_string();
    match transaction.store(desk.once(request_id, arguments.as_bytes(), |desk| input.decide(desk), keep)?)? {
        Answer::Done(output) => Ok(Reply::First(output)),
        Answer::DoneBefore(kept) => {
            let answer = serde_json::from_str(&kept).ok().filter(Value::is_object);
            let mut answer =
                answer.ok_or_else(|| LedgerError("The call was done, but its receipt is damaged".into()))?;
            input.answer_again(desk, &mut answer)?;
            Ok(Reply::Again(answer))
        }
    }
}

/// Replaces the answer's `booking` with what that is now. One that staff have given to someone else stays as it was.
pub(crate) fn refresh_booking(desk: &Desk, answer: &mut Value) -> Result<()> {
    let id = desk.read_booking_id(answer["booking"]["id"].as_str().unwrap_or_default());
    match id.and_then(|id| desk.booking(id)) {
        Ok(booking) => answer["booking"] = json!(BookingView::new(desk.venue(), booking)),
        Err(Error::UnknownBooking { .. }) => {}
        Err(failure) => return Err(failure),
    }
    Ok(())
}
