// For a display by the door: what each room is doing now, and next.

import { addDays, dayName, instant, MINUTE } from "../clock.ts";
import { button, h } from "../dom.ts";
import { callAllRooms } from "../links/link.ts";
import type { Site } from "../site.ts";
import type { Busy, RoomDay, Schedule, Span } from "../types.ts";
import { View } from "./view.ts";

export class Wall extends View<RoomDay[]> {
  readonly #showPlanner: () => void;

  constructor(root: Element, site: Site, showPlanner: () => void) {
    super(root, site);
    this.#showPlanner = showPlanner;
  }

  protected async load() {
    const schedule = await callAllRooms<Schedule>(this.site.link, "get_schedule", { from: "today", to: "tomorrow" });
    this.site.clock.set(schedule.now);
    return schedule.rooms;
  }

  protected override actions() {
    return button("Schedule", this.#showPlanner, { class: "plain", "data-key": "schedule" });
  }

  protected top() {
    const { clock } = this.site;
    return h(
      "div",
      { class: "wall-top" },
      h("h2", {}, dayName(clock.day(clock.now()), "long")),
      h("p", {}, clock.time(clock.now())),
    );
  }

  protected body(rooms: RoomDay[]) {
    return h(
      "ul",
      { class: "wall" },
      rooms.map((room) => this.#card(room)),
    );
  }

  /** A time, with its day unless that is today. */
  #at(time: string) {
    const { clock } = this.site;
    const [day, today] = [clock.day(instant(time)), clock.day(clock.now())];
    return `${day === today ? "" : day === addDays(today, 1) ? "tomorrow " : `${dayName(day, "short")} `}${clock.time(instant(time))}`;
  }

  #about(room: string, busy: Busy) {
    return (busy.title ?? busy.name ?? busy.kind) ? ` · ${this.site.describe(room, busy)[0]}` : "";
  }

  #card(day: RoomDay) {
    const { site } = this;
    const [look, status, detail] = this.#status(day);
    const next = day.busy.find((busy) => instant(busy.start) > site.clock.now());
    const upcoming = next
      ? `Next: ${this.#at(next.start)}${this.#about(day.room, next)}`
      : "Nothing else today or tomorrow";
    return h(
      "li",
      { class: `card is-${look}` },
      h("h3", {}, site.room(day.room).name),
      h("strong", {}, status),
      h("p", {}, detail),
      h("p", { class: "next" }, upcoming),
    );
  }

  #status({ room, open, free, busy }: RoomDay): [look: string, status: string, detail: string] {
    const now = this.site.clock.now();
    const isOn = (span: Span) => instant(span.start) <= now && now < instant(span.end);
    const vacancy = free.find(isOn);
    if (vacancy)
      return [
        "free",
        vacancy.available === undefined ? "Free" : `${vacancy.available} free`,
        `until ${this.#at(vacancy.end)}`,
      ];
    const { count = 1, buffer_minutes = 0 } = this.site.room(room);
    const blocks = busy.filter((it) => it.kind === "block" && isOn(it));
    const bookings = busy.filter((it) => it.kind !== "block");
    const [block] = blocks.toSorted((a, b) => instant(a.end) - instant(b.end));
    const blockedUnits = blocks.reduce((sum, it) => sum + (it.units?.length ?? count), 0);
    if (block && blockedUnits >= count) return ["closed", "Out of use", `until ${this.#at(block.end)}`];
    const booking = bookings.find(isOn);
    if (booking) return ["busy", "In use", `until ${this.#at(booking.end)}${this.#about(room, booking)}`];
    const later = free.find((span) => instant(span.start) > now);
    const isInBuffer = ({ end }: Span) => instant(end) <= now && now < instant(end) + buffer_minutes * MINUTE;
    // An empty room cannot be booked once its session has begun, or within its notice.
    const empty = bookings.some(isInBuffer) ? (["busy", "Resetting"] as const) : (["closed", "Not in use"] as const);
    const [look, status] = open.some(isOn) ? empty : ["closed", "Closed"];
    return [look, status, later ? `free from ${this.#at(later.start)}` : ""];
  }
}
