use crate::{Actor, MemberId, Moment};

/// The record of a write that came with a `request_id`, by which the same call is recognized when it is sent again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Receipt {
    /// Who made the call. Each caller has ids of their own.
    pub caller: Actor<MemberId>,
    /// The id that they gave it.
    pub request_id: String,
    /// A digest of its arguments.
    pub digest: u64,
    /// When it was carried out.
    pub at: Moment,
    /// What they were told, in whatever form the program chose.
    pub answer: String,
}

impl Receipt {
    /// For so long a receipt is honoured: two days. After that its id is free for another call.
    pub const VALID_MINUTES: u32 = 48 * 60;
}
