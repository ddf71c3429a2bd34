// The venue's wall clock, whatever the browser's zone. Instants are milliseconds, and days are like 2027-03-01.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

export const instant = (time: string) => Date.parse(time);
export const iso = (at: number) => new Date(at).toISOString();
export const addDays = (day: string, days: number) => iso(Date.parse(day) + days * DAY).slice(0, 10);

export function dayName(day: string, style: "long" | "short") {
  const year = style === "long" ? "numeric" : undefined;
  const parts = { timeZone: "UTC", weekday: style, day: "numeric", month: style, year } as const;
  return new Date(day).toLocaleDateString("en-GB", parts).replace(",", "");
}

export class Clock {
  readonly #format: Intl.DateTimeFormat;
  #ahead = 0;

  constructor(timeZone: string) {
    this.#format = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
  }

  /** The server's time counts, since a tablet's own may be wrong. */
  set(now: string) {
    this.#ahead = instant(now) - Date.now();
  }

  now = () => Date.now() + this.#ahead;
  day = (at: number) => this.#format.format(at).slice(0, 10);
  time = (at: number) => this.#format.format(at).slice(-5);
  range = (start: string, end: string) => `${this.time(instant(start))}–${this.time(instant(end))}`;

  dated = (at: number) => `${dayName(this.day(at), "short")} ${this.time(at)}`;

  /** What the wall shows, read as if it were UTC. */
  wall = (at: number) => Date.parse(`${this.day(at)}T${this.time(at)}Z`);

  /** The instant at which the wall shows this time on this day. */
  at(day: string, time: string) {
    const wall = Date.parse(`${day}T${time}Z`);
    const nearer = (guess: number) => guess + wall - this.wall(guess);
    return nearer(nearer(wall));
  }

  startOf(day: string) {
    let [before, from] = [Date.parse(day) - DAY, Date.parse(day) + DAY];
    while (from - before > MINUTE) {
      const middle = before + Math.floor((from - before) / 2 / MINUTE) * MINUTE;
      [before, from] = this.day(middle) < day ? [middle, from] : [before, middle];
    }
    return from;
  }

  /** The time, and which of the two it is where the clocks show it twice. */
  distinctTime(at: number) {
    const isAlso = (other: number) => this.wall(other) === this.wall(at);
    return this.time(at) + (isAlso(at + HOUR) ? " (first)" : isAlso(at - HOUR) ? " (second)" : "");
  }
}
