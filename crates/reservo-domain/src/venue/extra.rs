use crate::DatedPrice;

/// What an extra's price is multiplied by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Per {
    /// It costs the same for any booking.
    Booking,
    /// It is priced by the booking's length.
    Hour,
    /// It is priced by the head count.
    Attendee,
}

impl Per {
    /// Every way of counting an extra.
    pub const ALL: [Self; 3] = [Self::Booking, Self::Hour, Self::Attendee];

    /// The word for it in the venue file.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Booking => "booking",
            Self::Hour => "hour",
            Self::Attendee => "attendee",
        }
    }
}

/// Something to order with a room.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extra {
    /// Its key in the venue file.
    pub id: String,
    /// Its price for one booking, one hour or one head.
    pub price: DatedPrice,
    /// Which of those the price is for.
    pub per: Per,
}
