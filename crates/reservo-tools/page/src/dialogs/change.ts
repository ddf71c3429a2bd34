// Moves or extends a booking. It asks at the present total, so any other price is shown before it is paid.

import { instant, iso, MINUTE } from "../clock.ts";
import { button, field, fill, h } from "../dom.ts";
import { problemOf } from "../links/link.ts";
import type { Site } from "../site.ts";
import type { Booking, Details, Offer } from "../types.ts";
import { openBooking } from "./book.ts";
import { action, depositNote, refusal, type Sheet, scopePicker } from "./parts.ts";
import { type Place, PlaceFields } from "./place.ts";

const placeOf = ({ room, start, end }: Offer | Booking): Place => ({ room, start: instant(start), end: instant(end) });

export function showChange(
  site: Site,
  sheet: Sheet,
  { booking, locked }: Details,
  aim: "move" | "extend",
  back: () => void,
) {
  const [old, slot] = [placeOf(booking), site.venue.slot_minutes];
  const proposed = aim === "extend" ? { ...old, end: old.end + Math.ceil(30 / slot) * slot * MINUTE } : old;
  const place = new PlaceFields(site, proposed, reset, locked || aim === "extend");
  const [title, series] = [h("input", { maxlength: 200, value: booking.title }), scopePicker(booking, reset)];
  const [outcome, save] = [h("div", { class: "outcome" }), action("Save", "primary", submit)];
  let expected = booking.price?.total;

  function newDeposit() {
    const { room } = place.value;
    return room !== old.room && depositNote(site.money, site.room(room).deposit);
  }

  function reset() {
    expected = booking.price?.total;
    save.textContent = "Save";
    fill(outcome, newDeposit());
  }

  function choose(offer: Offer & { tool: string }) {
    if (offer.tool === "book_room") {
      sheet.close();
      const member = site.isStaff && booking.member !== site.venue.you?.email ? booking.member : undefined;
      return openBooking(site, {
        ...placeOf(offer),
        title: booking.title,
        attendees: booking.attendees,
        quantity: booking.units?.length,
        member,
      });
    }
    place.set(placeOf(offer));
    reset();
    save.focus();
  }

  async function submit() {
    const { room, start, end } = place.value;
    // Only what differs is named, because a series would give all that is named to each of its dates.
    const change = {
      booking_id: booking.id,
      scope: series.scope(),
      room: room === old.room ? undefined : room,
      start: start === old.start ? undefined : iso(start),
      duration_minutes: end - start === old.end - old.start ? undefined : (end - start) / MINUTE,
      title: title.value === booking.title ? undefined : title.value,
      expected_total: expected,
    };
    try {
      const done = await site.write<{ booking: Booking; changed: number; price_difference: string }>(
        "change_booking",
        change,
      );
      const difference =
        Number(done.price_difference) === 0 ? "" : `Price difference ${site.money(done.price_difference)}.`;
      if (done.changed > 0)
        site.done(done.changed > 1 ? `Changed ${done.changed} dates, from` : "Changed to", done.booking, difference);
      sheet.close();
    } catch (failure) {
      const problem = problemOf(failure);
      if (!problem.total) return void fill(outcome, refusal(site, problem, choose));
      const now = site.money(booking.price?.total ?? "");
      const text =
        change.scope === "one"
          ? `The total would be ${site.money(problem.total)}, instead of ${now}.`
          : `These dates would cost ${site.money(problem.total)} together.`;
      fill(outcome, h("p", { class: "notice", role: "alert" }, text, " Nothing has changed yet."), newDeposit());
      [expected, save.textContent] = [problem.total, `Save for ${site.money(problem.total)}`];
    }
  }

  const hint = locked && h("p", { class: "quiet" }, "Ending earlier refunds nothing now.");
  const content = [
    place.element,
    aim === "move" && field("Title", title),
    series.element,
    aim === "move" && hint,
    outcome,
  ];
  sheet.show(aim === "extend" ? "Extend booking" : "Change booking", content, [button("Back", back), save]);
}
