// What the dialogs share.

import { button, type Child, field, fill, h, setOptions } from "../dom.ts";
import type { Site } from "../site.ts";
import type { Booking, Offer, Price, Problem } from "../types.ts";
import { forPeople } from "../views/states.ts";

/** One modal sheet. It has no form element, because a chat's frame may not allow those. */
export class Sheet {
  readonly #dialog = h("dialog", { "aria-labelledby": "sheet-title" });

  constructor() {
    const openerKey = document.activeElement?.getAttribute("data-key");
    this.#dialog.addEventListener("close", () => {
      this.#dialog.remove();
      // The schedule may have been drawn anew meanwhile.
      const opener = [...document.querySelectorAll<HTMLElement>("[data-key]")].find(
        (it) => it.dataset.key === openerKey,
      );
      if (!document.querySelector("dialog"))
        (opener ?? document.querySelector<HTMLElement>('.scroller [tabindex="0"]'))?.focus();
    });
    this.#dialog.addEventListener("keydown", ({ key, target }) => {
      if (key === "Enter" && target instanceof HTMLInputElement && !target.list)
        this.#dialog.querySelector<HTMLElement>(".primary")?.click();
    });
    document.body.append(this.#dialog);
  }

  show(title: string, content: Child, actions: Child) {
    const heading = h("h2", { id: "sheet-title", tabindex: -1 }, title);
    const top = h(
      "div",
      { class: "sheet-top" },
      heading,
      button("✕", this.close, { class: "plain", "aria-label": "Close" }),
    );
    fill(
      this.#dialog,
      top,
      h("div", { class: "sheet-body", tabindex: 0 }, content),
      h("div", { class: "sheet-actions" }, actions),
    );
    if (!this.#dialog.open) this.#dialog.showModal();
    heading.focus();
  }

  close = () => this.#dialog.close();
}

/** A button that ignores presses while its work runs. It is never `disabled`, which would drop the focus. */
export function action(label: string, className: string, work: () => Promise<void>) {
  const element = button(
    label,
    async () => {
      if (element.ariaDisabled === "true" || element.ariaBusy === "true") return;
      element.ariaBusy = "true";
      await work().finally(() => element.removeAttribute("aria-busy"));
    },
    { class: className },
  );
  return element;
}

export function facts(rows: ([string, string | undefined] | false)[], className = "facts") {
  return h(
    "dl",
    { class: className },
    rows.map((row) => row !== false && row[1] && h("div", {}, h("dt", {}, row[0]), h("dd", {}, row[1]))),
  );
}

export function depositNote(money: Site["money"], deposit: string | undefined) {
  return deposit !== undefined && h("p", {}, `A refundable deposit of ${money(deposit)} is billed as well.`);
}

export function priceLines({ venue, money }: Site, price: Price) {
  const line = (label: string, amount: string, sign = ""): [string, string] | false =>
    Number(amount) !== 0 && [label, sign + amount];
  const lines = [
    line(`Included time (${price.included_minutes} min)`, price.included, "−"),
    line("Discount", price.discount, "−"),
    line("Extras", price.extras),
    line(venue.prices_include_tax ? "Of which tax" : "Tax", price.tax),
  ];
  return [
    facts([lines.some(Boolean) && ["Room", price.list], ...lines, ["Total", money(price.total)]], "price"),
    depositNote(money, price.deposit),
  ];
}

export function offerList<Choice extends Offer>(site: Site, offers: Choice[], choose: (offer: Choice) => void) {
  const item = (offer: Choice) => {
    const when = offer.when
      .replace(/ \(.*/, "")
      .replace(/ \d{4} /g, " ")
      .replace("-", "–");
    const content = [
      h("strong", {}, site.room(offer.room).name),
      h("span", {}, when),
      h("span", { class: "total" }, site.money(offer.total), offer.deposit && ` + ${offer.deposit} deposit`),
    ];
    return h(
      "li",
      {},
      button(content, () => choose(offer), { class: "offer" }),
    );
  };
  return offers.length > 0 && h("ul", { class: "offers" }, offers.map(item));
}

export function refusal(
  site: Site,
  problem: Problem,
  choose: (offer: NonNullable<Problem["alternatives"]>[number]) => void = () => {},
) {
  const offers = offerList(site, problem.alternatives ?? [], choose);
  return [
    h("p", { class: "notice problem", role: "alert" }, forPeople(problem)),
    offers && [h("h3", {}, "Free instead"), offers],
  ];
}

export function scopePicker(booking: Booking, onchange: () => void) {
  const list = setOptions(
    h("select", { onchange }),
    [
      ["one", "Only this date"],
      ["following", "This and later dates"],
    ],
    "one",
  );
  return { element: booking.series !== undefined && field("It repeats. Apply to", list), scope: () => list.value };
}
