// The parts of the tools' results that the page reads. docs/tools.md has them whole.

export interface Span {
  start: string;
  end: string;
}

export interface Room {
  id: string;
  name: string;
  capacity?: number;
  hourly_rate?: string;
  amenities: string[];
  count?: number;
  unit_names?: string[];
  buffer_minutes?: number;
  sessions?: { hours: string }[];
  deposit?: string;
}

export interface Member {
  email: string;
  name?: string;
  role: "member" | "staff";
}

export interface Venue {
  venue: string;
  timezone: string;
  currency: string;
  now: string;
  slot_minutes: number;
  prices_include_tax: boolean;
  you?: Member;
  rooms: Room[];
  extras: { id: string; price: string; per: string }[];
}

export interface Busy extends Span {
  id?: string;
  kind?: "booking" | "block";
  units?: number[];
  title?: string;
  name?: string;
  member?: string;
}

export interface RoomDay {
  room: string;
  open: Span[];
  free: (Span & { available?: number })[];
  busy: Busy[];
}

export interface Schedule extends Span {
  timezone: string;
  now: string;
  rooms: RoomDay[];
  next_cursor?: string;
}

export interface Offer extends Span {
  room: string;
  when: string;
  total: string;
  deposit?: string;
}

export interface Found {
  options: Offer[];
  later?: Offer[];
  currency: string;
  note?: string;
}

export interface Price {
  list: string;
  included: string;
  discount: string;
  extras: string;
  tax: string;
  total: string;
  currency: string;
  included_minutes: number;
  deposit?: string;
}

export interface Problem {
  error: string;
  message: string;
  /** What the message says about tools and arguments, which is not for people. */
  next?: string;
  alternatives?: (Offer & { tool: "book_room" | "change_booking" })[];
  total?: string;
  fee?: string;
  refund?: string;
  included_minutes_lost?: number;
}

export interface Quote {
  when: string;
  price: Price;
  problem?: Problem;
  cancellation: { policy: string; free_until?: string };
  terms?: string;
}

export interface Booking extends Span {
  id: string;
  kind: "booking" | "block";
  status: "confirmed" | "cancelled";
  room: string;
  units?: number[];
  when: string;
  member?: string;
  guest?: string;
  title?: string;
  attendees?: number;
  series?: string;
  price?: Price;
}

export interface Cost {
  fee: string;
  refund: string;
  included_minutes_lost: number;
}

export interface Details {
  booking: Booking;
  cancellation_policy: string;
  locked: boolean;
  if_cancelled_now?: Cost;
}
