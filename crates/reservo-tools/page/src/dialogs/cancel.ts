// Cancels a booking. A fee is accepted only if it is the one on the screen.

import { button, fill, h } from "../dom.ts";
import { problemOf } from "../links/link.ts";
import type { Site } from "../site.ts";
import type { Booking, Cost } from "../types.ts";
import { action, refusal, type Sheet, scopePicker } from "./parts.ts";

const sameCost = (a: Partial<Cost>, b: Cost) => a.fee === b.fee && a.included_minutes_lost === b.included_minutes_lost;

export function showCancel(site: Site, sheet: Sheet, booking: Booking, alone: Cost, back: () => void) {
  const [outcome, confirm] = [
    h("div", { class: "outcome", "aria-live": "polite" }),
    action("", "danger filled", submit),
  ];
  const series = scopePicker(booking, () => showCost(series.scope() === "one" ? alone : undefined));
  let shown: Cost | undefined;

  function showCost(cost: Cost | undefined) {
    const fee = cost && Number(cost.fee) > 0 && site.money(cost.fee);
    const minutes = cost && cost.included_minutes_lost > 0 && `${cost.included_minutes_lost} included minutes`;
    const lost = [fee, minutes].filter(Boolean).join(" and ");
    const text = lost
      ? `Cancelling now costs ${lost}.`
      : cost
        ? "Cancelling now costs nothing."
        : "If there is a fee, you will see it first.";
    shown = cost;
    confirm.textContent = fee ? `Cancel and pay ${fee}` : "Yes, cancel it";
    fill(outcome, h("p", { class: lost ? "notice problem" : "notice" }, text));
  }

  const cancel = (agreed?: Cost) =>
    site.write<Cost & { cancelled: number }>("cancel_booking", {
      booking_id: booking.id,
      scope: series.scope(),
      accept_fee: agreed !== undefined,
      expected_fee: agreed?.fee,
    });

  async function submit() {
    try {
      const done = await cancel().catch((failure) =>
        shown && sameCost(problemOf(failure), shown) ? cancel(shown) : Promise.reject(failure),
      );
      site.done(
        done.cancelled > 1 ? `Cancelled ${done.cancelled} dates, from` : "Cancelled",
        booking,
        Number(done.fee) > 0 ? `Fee ${site.money(done.fee)}.` : "",
      );
      sheet.close();
    } catch (failure) {
      const problem = problemOf(failure);
      if (problem.fee !== undefined) showCost({ included_minutes_lost: 0, ...shown, ...problem } as Cost);
      else fill(outcome, refusal(site, problem));
    }
  }

  showCost(alone);
  const what = h("p", {}, `${site.room(booking.room).name}, ${booking.when}`);
  sheet.show("Cancel this booking?", [what, series.element, outcome], [button("Keep it", back), confirm]);
}
