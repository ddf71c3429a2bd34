use reservo_domain::{Decision, Desk, Error, GrantRequest, Granted, PackCorrection, PackId, Result, Staff, Update};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::{account_holder, company, hours, member, money};
use crate::views::{BriefView, PackView};
use crate::write::Write;

/// Sells or gives a pack of hours that outlast the month. Bookings use it after the month's included hours, and those
/// that still owe use it at once. With `pack_id` it corrects a pack's `hours`, `expires` or `price`.
#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Input {
    /// An email or a full name.
    member: Option<String>,
    /// In place of `member`: all its people share it.
    company: Option<String>,
    hours: Option<f64>,
    /// The last day on which a booking can use it, or "never". Default never.
    expires: Option<String>,
    /// Billed now, tax included. Default nothing.
    price: Option<String>,
    /// From get_account.
    pack_id: Option<i64>,
    /// Any unique text. Sending it again, with the same arguments, does nothing twice.
    request_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    pack: PackView,
    /// Bookings whose price changed.
    repriced: Vec<BriefView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repriced_left_out: Option<usize>,
    /// The same was granted just before. For a second pack, give a new `request_id`.
    already_granted: bool,
}

impl Input {
    fn grant(&self, desk: &Desk, staff: Staff) -> Result<Decision<Granted>> {
        let minutes = hours("hours", self.hours)?;
        let expires = match self.expires.as_deref() {
            Some(text) if text.trim().eq_ignore_ascii_case("never") => Update::Clear,
            text => text.map(|text| desk.read_day("expires", text)).transpose()?.into(),
        };
        let price = money(desk, "price", self.price.as_ref())?;
        if let Some(id) = self.pack_id {
            if self.member.is_some() || self.company.is_some() {
                return Err(Error::argument("pack_id", "goes only with `hours`, `expires` and `price`"));
            }
            let mut correction = PackCorrection::new(PackId(id));
            correction.minutes = minutes;
            correction.expires = expires;
            correction.price = price;
            return desk.correct_pack(staff, &correction);
        }
        let member = member(desk, self.member.as_ref())?;
        let company = company(desk, self.company.as_ref())?;
        let holder = account_holder(member.as_ref(), company.as_ref())?;
        let holder = holder.ok_or_else(|| Error::argument("member", "or `company` is required"))?;
        let mut request = GrantRequest::new(holder, minutes.ok_or_else(|| Error::argument("hours", "is required"))?);
        request.expires = if let Update::Set(day) = expires { Some(day) } else { None };
        request.price = price.unwrap_or_default();
        desk.grant_hours(staff, &request)
    }
}

impl Write for Input {
    const NAME: &'static str = "grant_hours";

    type Output = Output;

    fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    fn decide(&self, desk: &Desk) -> Result<Decision<Output>> {
        Ok(self.grant(desk, desk.require_staff("grant hours")?)?.map(|granted| {
            let (repriced, repriced_left_out) = BriefView::some_repriced(desk.venue(), &granted.repriced);
            let already_granted = granted.already_granted;
            Output { pack: PackView::new(&granted.balance), repriced, repriced_left_out, already_granted }
        }))
    }

    fn answer_again(&self, desk: &Desk, answer: &mut Value) -> Result<()> {
        desk.require_staff("grant hours")?;
        answer["already_granted"] = true.into();
        Ok(())
    }
}
