use reservo_domain::{Applied, Conflicts, Decision, Desk, Error, Result, Venue, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::views::BriefView;
use crate::write::Write;

const MAX_ENTRIES: usize = 200;
const MAX_LINE_CHARS: usize = 1000;

/// Checks a new set-up for the venue, and shows the changes and the bookings that they touch. Nothing changes until
/// you send it again with `apply`, once the person has seen those and agreed.
#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Input {
    /// The whole new venue file. What it leaves out is removed.
    toml: String,
    /// From get_venue. Needed to apply.
    version: Option<String>,
    /// For bookings that lose their time: cancel them with a full refund, or keep them, free to cancel. Ask first.
    conflicts: Option<Choice>,
    /// Store it. Default false: only check.
    #[serde(default)]
    apply: bool,
    /// From the check of the same `toml` and `conflicts`. Needed to apply.
    check_token: Option<String>,
    /// Any unique text. Sending it again, with the same arguments, does nothing twice.
    request_id: Option<String>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Choice {
    Cancel,
    Keep,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    applied: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not", default)]
    already_applied: bool,
    differences: Vec<String>,
    /// What prevents it. While there are any, the three lists of bookings are not worked out.
    obstacles: Vec<String>,
    /// Bookings that stay, though the new rules would not allow them.
    warnings: Vec<String>,
    /// Bookings that lose their time or room.
    conflicts: Vec<String>,
    repriced: Vec<BriefView>,
    /// How many more entries each list has, if one is too long to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<LeftOut>,
    /// Given by a check when the venue can be applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    check_token: Option<String>,
    /// The new version, once it is applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    next: &'static str,
}

#[derive(Default, PartialEq, Serialize, JsonSchema)]
struct LeftOut {
    differences: usize,
    obstacles: usize,
    conflicts: usize,
    repriced: usize,
}

impl Write for Input {
    const NAME: &'static str = "set_venue";

    type Output = Output;

    /// A check uses up no id, so the call that applies may have the same one.
    fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref().filter(|_| self.apply)
    }

    fn decide(&self, desk: &Desk) -> Result<Decision<Output>> {
        let staff = desk.require_staff("change the venue")?;
        let new = Venue::parse(&self.toml)
            .map_err(|mistake| Error::argument("toml", format!("is not a valid venue ({mistake})")))?;
        let conflicts = match self.conflicts {
            None => Conflicts::Refuse,
            Some(Choice::Cancel) => Conflicts::Cancel,
            Some(Choice::Keep) => Conflicts::Keep,
        };
        if !self.apply {
            let check = desk.check_venue(staff, &new, conflicts, self.version.as_deref())?;
            return Ok(Decision::unchanged(Output::checked(&new, &check.effects, check.verdict)));
        }
        let version = needed("version", self.version.as_deref(), "get_venue gives it")?;
        let token =
            needed("check_token", self.check_token.as_deref(), "Check first, by the same call without `apply`")?;
        let decision = desk.apply_checked_venue(staff, &new, conflicts, version, token)?;
        Ok(decision.map(|check| Output::applied(&new, &check.effects, &check.verdict)))
    }

    fn answer_again(&self, desk: &Desk, answer: &mut Value) -> Result<()> {
        desk.require_staff("change the venue")?;
        answer["already_applied"] = true.into();
        answer["next"] = "It was applied before. get_venue shows what is stored now.".into();
        Ok(())
    }
}

fn needed<'a>(argument: &'static str, given: Option<&'a str>, advice: &str) -> Result<&'a str> {
    given.ok_or_else(|| Error::argument(argument, format!("is required with `apply`. {advice}")))
}

impl Output {
    fn checked(venue: &Venue, effects: &Applied, verdict: Verdict) -> Self {
        let new = |obstacles: &[String], next| Self::new(venue, effects, obstacles, next);
        match verdict {
            Verdict::Ready(token) => Self {
                check_token: Some(token),
                ..new(
                    &[],
                    "Nothing has changed yet. Show the person these lists. If they agree, send the same again with \
                     `apply: true`, this `check_token` and the `version` from get_venue.",
                )
            },
            Verdict::Stored => new(&[], "This is the stored venue, so there is nothing to apply."),
            Verdict::NeedsChoice => new(
                &[],
                "Ask the person whether to cancel or keep the bookings in `conflicts`, then check again with that choice.",
            ),
            Verdict::Obstructed(obstacles) => new(
                &obstacles,
                "Change the file or what is in the way, and check again. `conflicts: cancel` lists the bookings of \
                 removed rooms, to cancel them. Keep a tier until save_member has moved its members. If all bookings \
                 were a trial, the person can run `reservo-server venue apply FILE --start-afresh`.",
            ),
        }
    }

    fn applied(venue: &Venue, effects: &Applied, verdict: &Verdict) -> Self {
        let next = if effects.conflicts.is_empty() {
            "The venue is in force."
        } else {
            "The venue is in force. Remind the person to tell the holders of the bookings in `conflicts`."
        };
        Self {
            applied: true,
            already_applied: *verdict == Verdict::Stored,
            version: Some(venue.version()),
            ..Self::new(venue, effects, &[], next)
        }
    }

    fn new(venue: &Venue, effects: &Applied, obstacles: &[String], next: &'static str) -> Self {
        let left_out = LeftOut {
            differences: effects.differences.len().saturating_sub(MAX_ENTRIES),
            obstacles: obstacles.len().saturating_sub(MAX_ENTRIES),
            conflicts: effects.conflicts.len().saturating_sub(MAX_ENTRIES),
            repriced: effects.repriced.len().saturating_sub(MAX_ENTRIES),
        };
        Self {
            applied: false,
            already_applied: false,
            differences: first_lines(&effects.differences),
            obstacles: first_lines(obstacles),
            warnings: effects.warnings.clone(),
            conflicts: first_lines(&effects.conflicts),
            repriced: BriefView::repriced(venue, effects.repriced.get(..MAX_ENTRIES).unwrap_or(&effects.repriced)),
            left_out: (left_out != LeftOut::default()).then_some(left_out),
            check_token: None,
            version: None,
            next,
        }
    }
}

fn first_lines(lines: &[String]) -> Vec<String> {
    let shorten = |line: &String| match line.chars().count().saturating_sub(MAX_LINE_CHARS) {
        0 => line.clone(),
        more => format!("{}… ({more} more characters)", String::from_iter(line.chars().take(MAX_LINE_CHARS))),
    };
    lines.iter().take(MAX_ENTRIES).map(shorten).collect()
}
