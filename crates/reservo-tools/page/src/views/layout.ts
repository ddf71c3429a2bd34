// Where times go on the page. A day is drawn in elapsed time, so it may have 23 or 25 hours.
// The days of a week share one axis, so they are drawn by the wall clock.

import { addDays, dayName, HOUR, instant, iso } from "../clock.ts";
import type { Site } from "../site.ts";
import type { RoomDay, Span } from "../types.ts";

export interface Row {
  name: string;
  /** The first is shown even where there is little room. */
  details: string[];
  schedule: RoomDay;
  /** The day that it shows. */
  from: number;
  until: number;
  /** The hours since that day began. */
  hourOf(at: number): number;
}

export interface Layout {
  key: string;
  rows: Row[];
  firstHour: number;
  /** One for each hour that is drawn. */
  labels: string[];
}

export const touches = (row: Row) => (span: Span) => instant(span.start) < row.until && instant(span.end) > row.from;

/** The hours of a span that lie in the row's day. */
export function hoursOf(row: Row, { start, end }: Span): [number, number] {
  return [row.hourOf(Math.max(instant(start), row.from)), row.hourOf(Math.min(instant(end), row.until))];
}

/** `undefined` if nothing is open or booked. */
function fit(key: string, rows: Row[], label: (hour: number) => string): Layout | undefined {
  const used = rows.flatMap((row) =>
    [...row.schedule.open, ...row.schedule.busy].filter(touches(row)).map((span) => hoursOf(row, span)),
  );
  if (used.length === 0) return undefined;
  const firstHour = Math.floor(used.reduce((first, [start]) => Math.min(first, start), 25));
  const length = Math.max(1, Math.ceil(used.reduce((last, [, end]) => Math.max(last, end), 0)) - firstHour);
  return { key, rows, firstHour, labels: Array.from({ length }, (_, index) => label(firstHour + index)) };
}

export function dayLayout(site: Site, day: string, rooms: RoomDay[]) {
  const [from, until] = [site.clock.startOf(day), site.clock.startOf(addDays(day, 1))];
  const rows = rooms.map((schedule) => {
    const { name, capacity, count, hourly_rate: rate } = site.room(schedule.room);
    const size = count && count > 1 ? `${count} × ${capacity}` : capacity;
    const facts = [size && `${size} ${capacity === 1 ? "seat" : "seats"}`, Number(rate) > 0 && `${rate}/h`];
    return {
      name,
      details: facts.filter((fact) => typeof fact === "string"),
      schedule,
      from,
      until,
      hourOf: (at: number) => (at - from) / HOUR,
    };
  });
  return fit(day, rows, (hour) => site.clock.time(from + hour * HOUR));
}

export function weekLayout({ clock }: Site, first: string, schedule: RoomDay) {
  const rows = [0, 1, 2, 3, 4, 5, 6].map((offset) => {
    const day = addDays(first, offset);
    const [from, until] = [clock.startOf(day), clock.startOf(addDays(day, 1))];
    const notes = [day === clock.day(clock.now()) && "Today", until - from !== 24 * HOUR && "Clocks change"];
    const hourOf = (at: number) => (clock.wall(at) - Date.parse(day)) / HOUR;
    return {
      name: dayName(day, "short"),
      details: notes.filter((note) => note !== false),
      schedule,
      from,
      until,
      hourOf,
    };
  });
  return fit(`${first} ${schedule.room}`, rows, (hour) => iso(hour * HOUR).slice(11, 16));
}
