// Draws a layout: a row for each room or day, with its open, free and busy times.

import { HOUR, instant, iso, MINUTE } from "../clock.ts";
import { openBooking } from "../dialogs/book.ts";
import { openDetails } from "../dialogs/details.ts";
import { button, h } from "../dom.ts";
import { sessionsAt } from "../sessions.ts";
import type { Site } from "../site.ts";
import type { Busy, RoomDay, Span } from "../types.ts";
import { moveByArrows } from "./arrows.ts";
import { hoursOf, type Layout, type Row, touches } from "./layout.ts";

export function timeline(site: Site, layout: Layout, attendees: number | undefined) {
  const ruler = h(
    "div",
    { class: "ruler", "aria-hidden": "true" },
    h("div", { class: "name" }),
    layout.labels.map((label) => h("span", {}, label)),
  );
  const rows = layout.rows.map((row) => new Track(site, layout, row, attendees).draw());
  const chart = h("div", { class: "chart", "--hours": layout.labels.length }, ruler, rows);
  const scroller = h("section", { class: "scroller", "aria-label": "Schedule", "data-key": layout.key }, chart);
  moveByArrows(scroller);
  return scroller;
}

export function revealNow(scroller: HTMLElement) {
  const now = scroller.querySelector<HTMLElement>(".now");
  if (now) scroller.scrollLeft = now.offsetLeft - 48;
}

export function legend({ venue, canBook }: Site) {
  const keys = [
    ["free", "Free"],
    venue.you && ["mine", "Yours"],
    ["busy", "Booked"],
    ["block", "Out of use"],
    ["closed", "Closed or past"],
  ];
  const entries = keys.map((key) => key && h("li", {}, h("span", { class: `swatch ${key[0]}` }), key[1]));
  return h(
    "div",
    { class: "legend" },
    h("ul", {}, entries),
    canBook && h("p", {}, "Pick a free time to book it. The arrow keys move around."),
  );
}

class Track {
  readonly #site: Site;
  readonly #layout: Layout;
  readonly #row: Row;
  readonly #attendees: number | undefined;

  constructor(site: Site, layout: Layout, row: Row, attendees: number | undefined) {
    [this.#site, this.#layout, this.#row, this.#attendees] = [site, layout, row, attendees];
  }

  draw() {
    const [row, now] = [this.#row, this.#site.clock.now()];
    const { open, free, busy, room } = row.schedule;
    const isPool = (this.#site.room(room).count ?? 1) > 1;
    // In a pool, the first lane counts what is free, and only bookings that say something get lanes below it.
    const shown = inLanes(busy.filter(touches(row)).filter((it) => !isPool || (it.id ?? it.name ?? it.kind)));
    const firstLane = isPool ? 1 : 0;
    const items = [
      ...free.filter(touches(row)).map((span) => [span, this.#free(span)] as const),
      ...shown.flatMap((lane, index) => lane.map((span) => [span, this.#busy(span, index + firstLane)] as const)),
    ].sort(([a], [b]) => instant(a.start) - instant(b.start));
    const hour = row.hourOf(now) - this.#layout.firstHour;
    const isNowShown = row.from <= now && now < row.until && hour >= 0 && hour <= this.#layout.labels.length;
    const track = h(
      "div",
      { class: "track", "--lanes": Math.max(0, shown.length + firstLane - 1) },
      open.filter(touches(row)).map((span) => h("div", { class: "open", ...this.#place(span) })),
      items.map(([, item]) => item),
      isNowShown && h("div", { class: "now", "--at": hour }),
    );
    const name = h(
      "div",
      { class: "name" },
      h("strong", { title: row.name }, row.name),
      h(
        "small",
        {},
        row.details.map((detail) => h("span", {}, detail)),
      ),
    );
    return h("div", { class: "row", role: "group", "aria-label": row.name }, name, track);
  }

  #place(span: Span) {
    const [start, end] = hoursOf(this.#row, span);
    return { "--at": start - this.#layout.firstHour, "--for": Math.max(end - start, 0.1) };
  }

  #free(span: RoomDay["free"][number]) {
    const [site, row] = [this.#site, this.#row];
    const [from, until] = [Math.max(instant(span.start), row.from), Math.min(instant(span.end), row.until)];
    const count = span.available === undefined ? undefined : `${span.available} free`;
    const attributes = { class: "item free", ...this.#place(span) };
    if (!site.canBook) return h("div", attributes, h("small", {}, count));

    const slot = site.venue.slot_minutes * MINUTE;
    const slotAt = ({ clientX }: MouseEvent) => {
      const { left, width } = element.getBoundingClientRect();
      const share = Math.min(Math.max((clientX - left) / width, 0), 0.999);
      return from + Math.floor((share * (until - from)) / slot) * slot;
    };
    const pick = (event: MouseEvent) => {
      // A key press has no position, and takes the first slot.
      const start = event.detail === 0 ? from : slotAt(event);
      const end = span.available === undefined ? Math.min(start + HOUR, instant(span.end)) : start + HOUR;
      const { room } = row.schedule;
      // A free time that reaches the row's edge may go on past it, and one of a pool into the next.
      const isFree = (session: { start: number; end: number }) =>
        span.available !== undefined ||
        ((session.start >= from || from === row.from) && (session.end <= until || until === row.until));
      const time = sessionsAt(site.clock, site.room(room), start).find(isFree) ?? { start, end };
      openBooking(site, { room, ...time, attendees: this.#attendees });
    };
    const hint = h("span", { class: "hint", "aria-hidden": "true" });
    const onpointermove = (event: PointerEvent) => {
      hint.textContent = site.clock.time(slotAt(event));
      hint.style.left = `${(100 * (slotAt(event) - from)) / (until - from)}%`;
    };
    const label = `${row.name}, ${count ?? "free"} ${site.clock.range(iso(from), iso(until))}`;
    const element = button([h("small", {}, count), hint], pick, {
      ...attributes,
      onpointermove,
      "aria-label": label,
      "data-key": `${row.name} ${until}`,
    });
    return element;
  }

  #busy(busy: Busy, lane: number) {
    const [site, { id, kind, units = [] }] = [this.#site, busy];
    const [[title, holder], time] = [
      site.describe(this.#row.schedule.room, busy),
      site.clock.range(busy.start, busy.end),
    ];
    const heading = kind !== "block" && units.length > 1 ? `${title} ×${units.length}` : title;
    const label = [this.#row.name, heading, holder, time].filter(Boolean).join(", ");
    const look = kind === "block" ? "block" : site.isMine(busy) ? "mine" : "busy";
    const attributes = {
      class: `item ${look}${lane > 0 ? " lane" : ""}${id || busy.name ? "" : " unnamed"}`,
      title: label,
      "--lane": lane,
      ...this.#place(busy),
    };
    const content = [h("strong", {}, heading), h("small", {}, site.isMine(busy) || !holder ? time : holder)];
    if (!id) return h("div", attributes, content);
    return button(content, () => openDetails(site, id), {
      ...attributes,
      "aria-label": label,
      "data-key": `${this.#row.name} ${id}`,
    });
  }
}

/** Spreads bookings, which come by start, over as few lanes as keep them apart. */
function inLanes(bookings: Busy[]) {
  const lanes: Busy[][] = [];
  for (const booking of bookings) {
    const lane = lanes.find((lane) => instant(lane.at(-1)?.end ?? "") <= instant(booking.start));
    if (lane) lane.push(booking);
    else lanes.push([booking]);
  }
  return lanes;
}
