// What every view and dialog works with.

import { Clock } from "./clock.ts";
import { announce } from "./dom.ts";
import { call, type Link } from "./links/link.ts";
import type { Booking, Busy, Room, Venue } from "./types.ts";

export class Site {
  readonly link: Link;
  readonly venue: Venue;
  readonly clock: Clock;
  readonly canBook: boolean;
  /** Is told when the schedule may have changed. */
  onchange = () => {};

  constructor(link: Link, venue: Venue, canBook: boolean) {
    this.link = link;
    this.venue = venue;
    this.canBook = canBook;
    this.clock = new Clock(venue.timezone);
    this.clock.set(venue.now);
  }

  get isStaff() {
    return this.venue.you?.role !== "member";
  }

  room(id: string): Room {
    return this.venue.rooms.find((room) => room.id === id) ?? { id, name: id, amenities: [] };
  }

  money = (amount: string) => `${amount} ${this.venue.currency}`;
  isMine = (busy: Busy) => busy.member !== undefined && busy.member === this.venue.you?.email;

  /** What a block of these units is called. It names the unit if the room's others stay in use. */
  outOfUse(room: string, [unit, ...more]: number[] = []) {
    const { count = 1, unit_names } = this.room(room);
    if (unit === undefined || more.length > 0 || count === 1) return "Out of use";
    return `${unit_names?.[unit - 1] ?? `Number ${unit}`} out of use`;
  }

  /** What a busy time is called, and whose it is. */
  describe(room: string, busy: Busy): [string, string | undefined] {
    if (busy.kind === "block") {
      const what = this.outOfUse(room, busy.units);
      return [busy.title ?? what, busy.title && what];
    }
    const holder = this.isMine(busy) ? "You" : (busy.name ?? busy.member);
    return busy.title ? [busy.title, holder] : [this.isMine(busy) ? "Your booking" : (holder ?? "Booked"), undefined];
  }

  /** Whatever came of it, the schedule may now be out of date. */
  write<Result>(tool: string, input: object) {
    return call<Result>(this.link, tool, input).finally(this.onchange);
  }

  done(verb: string, booking: Booking, detail: string) {
    const sentence = `${verb} ${this.room(booking.room).name}, ${booking.when}. ${detail}`.trim();
    announce(sentence);
    this.link.report?.(`${sentence} (booking_id ${booking.id})`);
  }
}
