use crate::{Moment, TierId, text};

/// A member's tier, company and standing from one moment until their next plan begins.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Plan {
    /// When it begins.
    pub since: Moment,
    /// The tier whose rates, discount and allowance apply to the bookings that start under it.
    pub tier: TierId,
    /// The company that stands beside those bookings on the bill. It pays for them if a [`Company`](crate::Company)
    /// has that name.
    pub company: Option<String>,
    /// An inactive member can do nothing, and keeps their bookings and charges.
    pub active: bool,
}

impl Plan {
    /// The [`key`](crate::Company::key) that a company with this plan's label would have.
    pub fn company_key(&self) -> Option<String> {
        self.company.as_deref().map(text::name_key)
    }

    fn is_like(&self, other: &Self) -> bool {
        self.tier == other.tier && self.company == other.company && self.active == other.active
    }
}

/// All plans of one member, in order. There is always one, and the first also holds for all time before it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Plans {
    first: Plan,
    later: Vec<Plan>,
}

impl Plans {
    /// A single plan.
    pub fn new(first: Plan) -> Self {
        Self { first, later: Vec::new() }
    }

    /// Adds a plan, which replaces any that would begin with it or after it.
    pub fn push(&mut self, plan: Plan) {
        self.later.retain(|other| other.since < plan.since);
        if plan.since <= self.first.since { self.first = plan } else { self.later.push(plan) }
    }

    /// Each plan, the earliest first.
    pub fn iter(&self) -> impl Iterator<Item = &Plan> {
        std::iter::once(&self.first).chain(&self.later)
    }

    /// The plan that holds at that moment.
    pub fn at(&self, moment: Moment) -> &Plan {
        self.later.iter().rfind(|plan| plan.since <= moment).unwrap_or(&self.first)
    }

    /// The plans that begin after that moment, the earliest first.
    pub fn after(&self, moment: Moment) -> impl Iterator<Item = &Plan> {
        self.later.iter().filter(move |plan| plan.since > moment)
    }

    /// The plan that holds at that moment, and those after it.
    pub fn onward(&self, moment: Moment) -> impl Iterator<Item = &Plan> {
        std::iter::once(self.at(moment)).chain(self.after(moment))
    }

    /// Changes the company that each plan names, past ones too.
    pub(crate) fn relabel(&mut self, relabel: impl Fn(&mut Option<String>)) {
        std::iter::once(&mut self.first).chain(&mut self.later).for_each(|plan| relabel(&mut plan.company));
    }

    /// The plans with an amendment that holds from that moment on, through any that were to begin later.
    pub(crate) fn amended(&self, since: Moment, amend: impl Fn(&mut Plan)) -> Self {
        let mut amended: Vec<_> = self.onward(since).cloned().collect();
        amended.iter_mut().for_each(amend);
        let mut plans = self.clone();
        plans.later.retain(|plan| plan.since < since);
        for (index, plan) in amended.into_iter().enumerate() {
            let since = if index == 0 { since } else { plan.since };
            if !plan.is_like(plans.at(Moment::MAX)) {
                // The first plan also stands for the time before it, which the amendment must leave alone.
                plans.first.since = plans.first.since.min(Moment::from_seconds(since.seconds() - 1));
                plans.push(Plan { since, ..plan });
            }
        }
        plans
    }
}
