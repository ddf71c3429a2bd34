// When a room's sessions take place, read from their hours as list_rooms words them.

import { addDays, type Clock } from "./clock.ts";
import type { Room } from "./types.ts";

const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
/** One part of a text such as "Monday to Friday 09:00-13:00; Sunday 09:00-13:00". */
const HOURS = /(\w+)(?: to (\w+))? (\d\d:\d\d)-(\d\d:\d\d)/g;

/** The times of the room's sessions that run at this instant, the shortest first. */
export function sessionsAt(clock: Clock, { sessions = [] }: Room, at: number) {
  const today = clock.day(at);
  const times = [addDays(today, -1), today].flatMap((day) => {
    const weekday = (new Date(day).getUTCDay() + 6) % 7;
    return sessions
      .flatMap(({ hours }) => [...hours.matchAll(HOURS)])
      .filter(([, first = "", last = first]) => DAYS.indexOf(first) <= weekday && weekday <= DAYS.indexOf(last))
      .map(([, , , from = "", until = ""]) => ({
        start: clock.at(day, from),
        end: clock.at(until <= from ? addDays(day, 1) : day, until),
      }));
  });
  return times.filter(({ start, end }) => start <= at && at < end).sort((a, b) => a.end - a.start - (b.end - b.start));
}
