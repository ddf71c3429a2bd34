//! What those who have not signed in may ask of the service.
//!
//! A valid token gets no 429 for what others at its address have sent, as a whole office may share one.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use hashlink::LruCache;
use reservo_domain::Email;
use tokio::sync::Semaphore;

use super::allowance::Allowance;
use super::locked;
use crate::refusal::{Excess, Refusal};

const TIME_FOR_A_REQUEST: Duration = Duration::from_millis(50);
const BURST: Duration = Duration::from_secs(10);
/// An address with fewer requests left than this counts as past its limit, as a flood is never far from it.
const MARGIN: u32 = 20;
const REMEMBERED: usize = 10_000;
/// Lookups that wait together share a transaction, so after a restart many members sign in at once.
const MAX_LOOK_UPS: usize = 16;
const TURN_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct Strangers {
    by_address: Mutex<LruCache<IpAddr, Allowance>>,
    /// The hash of each secret that was valid when it was last seen. It says whose share to charge, and proves nothing.
    owners: Mutex<LruCache<String, Email>>,
    look_ups: Semaphore,
    /// Takes the place of `look_ups` for the addresses that are past their limit.
    flood_look_ups: Semaphore,
}

impl Strangers {
    pub(crate) fn new() -> Self {
        Self {
            by_address: LruCache::new(REMEMBERED).into(),
            owners: LruCache::new(REMEMBERED).into(),
            look_ups: Semaphore::new(MAX_LOOK_UPS),
            flood_look_ups: Semaphore::new(1),
        }
    }

    /// Counts a request that no member answers for.
    pub(crate) fn count(&self, address: IpAddr) -> Result<(), Refusal> {
        let network = network_of(address);
        let now = Instant::now();
        let mut by_address = locked(&self.by_address);
        let mut allowance = by_address.remove(&network).unwrap_or(Allowance::new(TIME_FOR_A_REQUEST, BURST, now));
        let taken = allowance.take(1, now);
        by_address.insert(network, allowance);
        taken.map_err(|wait| Refusal::TooMany(Excess::Unsigned(wait)))
    }

    pub(crate) fn last_owner(&self, hash: &str) -> Option<Email> {
        locked(&self.owners).get(hash).cloned()
    }

    pub(crate) fn set_owner(&self, hash: &str, owner: Option<&Email>) {
        let mut owners = locked(&self.owners);
        match owner {
            Some(owner) => owners.insert(hash.to_owned(), owner.clone()),
            None => owners.remove(hash),
        };
    }

    /// Unknown secrets are looked up one at a time if they come in a flood, which leaves the database to the members.
    pub(crate) async fn in_turn<T>(
        &self,
        from: IpAddr,
        look_up: impl Future<Output = Result<T, Refusal>>,
    ) -> Result<T, Refusal> {
        let has_room = |allowance: &Allowance| allowance.check(MARGIN, Instant::now()).is_ok();
        let is_within_limit = locked(&self.by_address).peek(&network_of(from)).is_none_or(has_room);
        let queue = if is_within_limit { &self.look_ups } else { &self.flood_look_ups };
        let turn = tokio::time::timeout(TURN_WAIT, queue.acquire()).await;
        let _turn = turn.map_err(|_| Refusal::Unavailable("earlier sign-ins are still waiting".into()))?;
        look_up.await
    }
}

/// With IPv6, one subscriber has all addresses that share their first half.
fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
