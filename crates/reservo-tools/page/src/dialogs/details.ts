// One booking, and the ways to change or cancel it.

import { button, h } from "../dom.ts";
import { call, problemOf } from "../links/link.ts";
import type { Site } from "../site.ts";
import type { Details } from "../types.ts";
import { showCancel } from "./cancel.ts";
import { showChange } from "./change.ts";
import { facts, priceLines, refusal, Sheet } from "./parts.ts";

export async function openDetails(site: Site, id: string) {
  const sheet = new Sheet();
  const close = button("Close", sheet.close);
  sheet.show("Booking", h("div", { class: "spinner", role: "status", "aria-label": "Loading" }), close);
  const details = await call<Details>(site.link, "get_booking", { booking_id: id }).catch(problemOf);
  if ("error" in details) sheet.show("Booking", refusal(site, details), close);
  else showDetails(site, sheet, details);
}

function showDetails(site: Site, sheet: Sheet, details: Details) {
  const { booking, locked, if_cancelled_now: cost, cancellation_policy: policy } = details;
  const [back, isBlock] = [() => showDetails(site, sheet, details), booking.kind === "block"];
  const content = [
    facts([
      ["Room", site.room(booking.room).name + (booking.units && !isBlock ? ` (no. ${booking.units.join(", ")})` : "")],
      ["When", booking.when],
      site.isStaff && !isBlock && ["For", booking.member ?? booking.guest ?? "A guest"],
      ["People", booking.attendees?.toString()],
      ["Reference", booking.id],
      booking.status === "cancelled" && ["Status", "Cancelled"],
    ]),
    booking.price && [priceLines(site, booking.price), h("p", { class: "quiet" }, policy)],
    locked &&
      cost &&
      !isBlock &&
      h("p", { class: "notice" }, "It is too late to move this booking. Its end can still change."),
  ];
  const actions = site.canBook &&
    booking.status === "confirmed" && [
      cost &&
        button(isBlock ? "End the block" : "Cancel booking", () => showCancel(site, sheet, booking, cost, back), {
          class: "danger",
        }),
      button("Extend", () => showChange(site, sheet, details, "extend", back)),
      cost && button(locked ? "Edit" : "Move", () => showChange(site, sheet, details, "move", back)),
    ];
  sheet.show(
    booking.title ?? (isBlock ? site.outOfUse(booking.room, booking.units) : "Booking"),
    content,
    actions || button("Close", sheet.close),
  );
}
