// Quotes as the person chooses, and books exactly what was quoted.

import { instant, iso } from "../clock.ts";
import { button, field, fill, h } from "../dom.ts";
import { call, problemOf } from "../links/link.ts";
import type { Site } from "../site.ts";
import type { Booking, Offer, Problem, Quote } from "../types.ts";
import { holderFields } from "./holder.ts";
import { action, priceLines, refusal, Sheet } from "./parts.ts";
import { type Place, PlaceFields } from "./place.ts";

export interface Wish extends Place {
  title?: string;
  attendees?: number;
  quantity?: number;
  member?: string;
}

export function openBooking(site: Site, wish: Wish, onbooked?: () => void) {
  const [sheet, outcome] = [new Sheet(), h("div", { class: "outcome", "aria-live": "polite" })];
  const [place, holder] = [new PlaceFields(site, wish, quote), holderFields(site, quote, wish.member)];
  const title = h("input", { maxlength: 200, value: wish.title, placeholder: "Optional" });
  const people = h("input", { type: "number", min: 1, value: wish.attendees, placeholder: "Optional", oninput: quote });
  const quantity = h("input", { type: "number", min: 1, value: wish.quantity ?? 1, oninput: quote });
  const quantityField = field("How many", quantity);
  const extras = site.venue.extras.map(({ id, price, per }) => {
    const box = h("input", { type: "checkbox", onchange: quote });
    return {
      id,
      box,
      label: h("label", { class: "check" }, box, id, h("span", { class: "quiet" }, `${price} per ${per}`)),
    };
  });
  const book = action("Book", "primary", submit);
  let agreed: object | undefined;
  let lastAsked = 0;

  function offer(order?: object, label = "Book") {
    agreed = order;
    book.textContent = label;
    book.ariaDisabled = String(!order);
  }

  function refuse(problem: Problem) {
    const mayPass = !agreed && ["offline", "unavailable", "rate_limited"].includes(problem.error);
    fill(outcome, refusal(site, problem, choose), mayPass && button("Try again", quote));
    outcome.scrollIntoView({ block: "nearest" });
  }

  function choose({ room, start, end }: Offer) {
    place.set({ room, start: instant(start), end: instant(end) });
    book.focus();
    quote();
  }

  async function quote() {
    const [{ room, start, end }, whom, asked] = [place.value, holder.value(), ++lastAsked];
    quantityField.hidden = (site.room(room).count ?? 1) === 1;
    offer();
    if (!whom) return void fill(outcome, h("p", { class: "quiet" }, "Say whom it is for, to see the price."));
    const chosen = extras.filter(({ box }) => box.checked).map(({ id }) => id);
    const order = {
      room,
      start: iso(start),
      end: iso(end),
      attendees: people.value,
      quantity: quantityField.hidden ? "" : quantity.value,
      extras: chosen,
      ...whom,
    };
    const answer = await call<Quote>(site.link, "get_quote", order).catch(problemOf);
    if (asked !== lastAsked) return;
    if ("error" in answer) return refuse(answer);
    if (answer.problem) return refuse(answer.problem);
    const { when, price, cancellation, terms } = answer;
    const freeUntil = cancellation.free_until;
    fill(
      outcome,
      h("h3", {}, when),
      priceLines(site, price),
      freeUntil && h("p", {}, `Free to cancel until ${site.clock.dated(instant(freeUntil))}.`),
      h("p", { class: "quiet" }, cancellation.policy),
      terms && h("p", { class: "quiet" }, terms),
    );
    offer(
      { ...order, expected_total: price.total },
      Number(price.total) > 0 ? `Book for ${site.money(price.total)}` : "Book",
    );
  }

  async function submit() {
    try {
      const { booking, already_booked } = await site.write<{ booking: Booking; already_booked: boolean }>("book_room", {
        ...agreed,
        title: title.value,
      });
      site.done(
        already_booked ? "Already booked:" : "Booked",
        booking,
        `Total ${site.money(booking.price?.total ?? "")}.`,
      );
      onbooked?.();
      sheet.close();
    } catch (failure) {
      const problem = problemOf(failure);
      if (problem.error === "price_changed") {
        await quote();
        return outcome.prepend(
          h("p", { class: "notice", role: "alert" }, "The price has just changed. Nothing was booked yet."),
        );
      }
      if (problem.alternatives) offer();
      refuse(problem);
    }
  }

  const details = h(
    "div",
    { class: "fields" },
    field("Title", title),
    h("div", { class: "pair" }, field("People", people), quantityField),
  );
  sheet.show(
    "New booking",
    [place.element, holder.element, details, extras.map(({ label }) => label), outcome],
    [button("Close", sheet.close), book],
  );
  quote();
}
