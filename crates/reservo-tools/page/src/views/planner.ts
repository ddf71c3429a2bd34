// The main view: rooms against time for a day, or one room for a week.

import { addDays, instant } from "../clock.ts";
import { openBooking } from "../dialogs/book.ts";
import { offerList } from "../dialogs/parts.ts";
import { button, type Child, h } from "../dom.ts";
import type { ToolInput } from "../links/chat.ts";
import { callAllRooms } from "../links/link.ts";
import type { Site } from "../site.ts";
import type { Found, RoomDay, Schedule, Venue } from "../types.ts";
import { dayLayout, weekLayout } from "./layout.ts";
import { empty } from "./states.ts";
import { legend, revealNow, timeline } from "./timeline.ts";
import { type Selection, toolbar } from "./toolbar.ts";
import { View } from "./view.ts";

/** In a chat, the call that the page was opened for. */
export interface Opening {
  input?: ToolInput;
  schedule?: Schedule;
  found?: Found;
}

export class Planner extends View<RoomDay[]> {
  #selection: Selection;
  #found: Found | undefined;
  #isRevealed = false;
  readonly #input: ToolInput;
  readonly #showWall: (() => void) | undefined;

  constructor(root: Element, site: Site, { input = {}, schedule, found }: Opening, showWall?: () => void) {
    super(root, site);
    const { clock } = site;
    const start = schedule?.start ?? found?.options[0]?.start ?? found?.later?.[0]?.start;
    const day = clock.day(start ? instant(start) : clock.now());
    const isOneDay = !schedule || clock.day(instant(schedule.end) - 1) === day;
    this.#selection = {
      day,
      weekOf: !isOneDay && schedule.rooms.length === 1 ? schedule.rooms[0]?.room : undefined,
      attendees: input.quantity ? undefined : Number(input.attendees) || undefined,
      amenities: Array.isArray(input.amenities) ? input.amenities.map(String) : [],
    };
    const isWholeDay =
      schedule &&
      instant(schedule.start) === clock.startOf(day) &&
      instant(schedule.end) === clock.startOf(addDays(day, 1));
    if (schedule && !site.canBook) this.#selection.weekOf = undefined;
    if (
      schedule &&
      (!site.canBook || (isWholeDay && !schedule.next_cursor && schedule.rooms.length === site.venue.rooms.length))
    )
      this.data = schedule.rooms;
    [this.#found, this.#input, this.#showWall] = [found, input, showWall];
  }

  protected async load() {
    const [{ link, clock }, { day, weekOf, attendees, amenities }] = [this.site, this.#selection];
    const isFiltered = !weekOf && (attendees !== undefined || amenities.length > 0);
    const [schedule, fitting] = await Promise.all([
      callAllRooms<Schedule>(link, "get_schedule", { from: day, to: weekOf && addDays(day, 6), room: weekOf }),
      isFiltered && callAllRooms<Venue>(link, "list_rooms", { attendees, amenities }),
    ]);
    clock.set(schedule.now);
    return schedule.rooms.filter(({ room }) => !fitting || fitting.rooms.some(({ id }) => id === room));
  }

  #select = (change: Partial<Selection>) => {
    this.#selection = { ...this.#selection, ...change };
    this.#isRevealed = false;
    this.reload();
  };

  protected override actions() {
    return this.#showWall && button("Wall view", this.#showWall, { class: "plain" });
  }

  protected top() {
    return [this.#found && this.#options(this.#found), toolbar(this.site, this.#selection, this.#select)];
  }

  #options({ options, later, note }: Found) {
    const { attendees, quantity, member } = this.#input;
    const wish = {
      attendees: Number(attendees) || undefined,
      quantity: Number(quantity) || undefined,
      member: member ? String(member) : undefined,
    };
    const onbooked = () => {
      this.#found = undefined;
      this.draw();
    };
    const offers = offerList(this.site, later ?? options, ({ room, start, end }) => {
      openBooking(this.site, { ...wish, room, start: instant(start), end: instant(end) }, onbooked);
    });
    const heading =
      options.length > 0 ? "Free rooms" : later ? "Nothing is free then. The next free times" : "Nothing is free";
    return h(
      "section",
      { class: "options" },
      h("h2", {}, heading),
      !later && note && h("p", { class: "quiet" }, note),
      offers,
    );
  }

  protected body(rooms: RoomDay[]): Child {
    const [site, { day, weekOf, attendees }, [first]] = [this.site, this.#selection, rooms];
    if (!first) {
      const clear = button("Clear the filters", () => this.#select({ attendees: undefined, amenities: [] }));
      return empty("No room fits", "Try fewer people or amenities.", clear);
    }
    const layout = weekOf ? weekLayout(site, day, first) : dayLayout(site, day, rooms);
    if (!layout) {
      const next = button(weekOf ? "Next week" : "Next day", () => this.#select({ day: addDays(day, weekOf ? 7 : 1) }));
      return empty(weekOf ? "Closed all week" : "Closed all day", "Nothing can be booked then.", next);
    }
    const chart = timeline(site, layout, attendees);
    if (!this.#isRevealed) queueMicrotask(() => revealNow(chart));
    this.#isRevealed = true;
    return [chart, legend(site)];
  }
}
