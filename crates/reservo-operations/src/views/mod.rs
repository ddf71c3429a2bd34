//! The shapes that several operations answer with. They are the wire format, kept apart from the domain's types.

mod booking;
mod member;
mod room;
mod values;

pub(crate) use booking::{BookingView, BriefView, KindView, OfferView, PriceView, SeriesView, UnavailableView};
pub(crate) use member::MemberView;
pub(crate) use room::RoomView;
pub(crate) use values::{NowView, SpanView, Text, WhenView, percent, time};
