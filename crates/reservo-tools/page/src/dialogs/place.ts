// The fields that say where and when. They offer the venue's grid, and leave every rule to Reservo.

import { addDays, dayName, HOUR, MINUTE } from "../clock.ts";
import { field, h, setOptions } from "../dom.ts";
import type { Site } from "../site.ts";

export interface Place {
  room: string;
  start: number;
  end: number;
}

export class PlaceFields {
  readonly #site: Site;
  readonly #room = h("select");
  readonly #day = h("input", { type: "date", required: true, max: "2999-12-31" });
  readonly #start = h("select");
  readonly #end = h("select");
  readonly element: HTMLElement;
  value: Place;

  /** With `onlyEnd`, the room and the start are shown but fixed. */
  constructor(site: Site, place: Place, onchange: () => void, onlyEnd = false) {
    [this.#site, this.value] = [site, place];
    const on = (control: HTMLInputElement | HTMLSelectElement, read: () => Partial<Place>) => {
      control.disabled = onlyEnd && control !== this.#end;
      control.addEventListener("change", () => {
        this.set({ ...this.value, ...read() });
        onchange();
      });
    };
    const startingAt = (start: number) => ({ start, end: start + this.value.end - this.value.start });
    on(this.#room, () => ({ room: this.#room.value }));
    on(this.#start, () => startingAt(Number(this.#start.value)));
    on(this.#end, () => ({ end: Number(this.#end.value) }));
    on(this.#day, () => (this.#day.value < "1980" ? {} : startingAt(this.#sameTimeOn(this.#day.value))));
    this.element = h(
      "div",
      { class: "fields" },
      field("Room", this.#room),
      field("Date", this.#day),
      field("From", this.#start),
      field("Until", this.#end),
    );
    this.set(place);
  }

  set(place: Place) {
    const { clock, venue } = this.#site;
    const [day, slot] = [clock.day(place.start), venue.slot_minutes * MINUTE];
    this.value = place;
    // Setting it while someone types a year would throw their digits away.
    if (document.activeElement !== this.#day) this.#day.value = day;
    const list = (select: HTMLSelectElement, times: number[], chosen: number, note = (_: number) => "") => {
      const all = [...new Set([...times, chosen])].sort((a, b) => a - b);
      setOptions(
        select,
        all.map((at) => [String(at), clock.distinctTime(at) + note(at)]),
        String(chosen),
      );
    };
    const otherDay = (end: number) => (clock.day(end - 1) === day ? "" : `, ${dayName(clock.day(end), "short")}`);
    const ends = [
      ...this.#slots(place.start + slot, place.start + 24 * HOUR),
      ...this.#slots(place.end, place.end + 4 * HOUR),
    ];
    setOptions(
      this.#room,
      venue.rooms.map(({ id, name }) => [id, name]),
      place.room,
    );
    list(
      this.#start,
      this.#slotsOn(day).filter((at) => at > clock.now() - slot),
      place.start,
    );
    list(this.#end, ends, place.end, otherDay);
  }

  #slots(from: number, until: number) {
    const slot = this.#site.venue.slot_minutes * MINUTE;
    return Array.from({ length: Math.ceil((until - from) / slot) }, (_, index) => from + index * slot);
  }

  #slotsOn(day: string) {
    return this.#slots(this.#site.clock.startOf(day), this.#site.clock.startOf(addDays(day, 1)));
  }

  #sameTimeOn(day: string) {
    const { clock } = this.#site;
    return this.#slotsOn(day).find((at) => clock.time(at) >= clock.time(this.value.start)) ?? clock.startOf(day);
  }
}
