//! The shapes that several operations answer with. They are the wire format, kept apart from the domain's types.

mod account;
mod booking;
mod dated_price;
mod member;
mod page;
mod room;
mod site;
mod values;

pub(crate) use account::{CompanyView, PackView};
pub(crate) use booking::{
    BookingView, BriefView, ConflictsView, KindView, OfferView, PriceView, SeriesView, UnavailableView,
};
pub(crate) use dated_price::DatedPriceView;
pub(crate) use member::{MemberView, PlanView};
pub(crate) use page::{MAX_PAGE_BYTES, Written};
pub(crate) use room::RoomView;
pub(crate) use site::SiteView;
pub(crate) use values::{NowView, SpanView, Text, WhenView, percent, time, unless_zero};
