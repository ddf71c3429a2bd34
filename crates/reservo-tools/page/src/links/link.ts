// The page's only way to Reservo: its tools.

import type { Problem, RoomDay } from "../types.ts";

export interface ToolResult {
  isError?: boolean;
  content?: { text?: string }[];
  structuredContent?: unknown;
}

export interface Link {
  callTool(name: string, input: object): Promise<ToolResult>;
  /** Tells whoever else should know what the person has done. */
  report?(sentence: string): void;
  signOut?(): void;
}

export class Refusal extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.message);
    this.problem = problem;
  }
}

export function problemOf(failure: unknown): Problem {
  return failure instanceof Refusal ? failure.problem : { error: "internal", message: String(failure) };
}

export function unwrap<Result>(result: ToolResult): Result {
  const text = result.content?.[0]?.text ?? "";
  if (!result.isError) return (result.structuredContent ?? JSON.parse(text)) as Result;
  throw new Refusal(text.startsWith("{") ? JSON.parse(text) : { error: "internal", message: text });
}

export async function call<Result>(link: Link, name: string, input: object): Promise<Result> {
  return unwrap(await link.callTool(name, input));
}

const isRoomDay = (room: unknown): room is RoomDay => room instanceof Object && "busy" in room;

/** Adds a page's part of a very busy room to the part before it, if that is what it is. */
function continues(last: unknown, next: unknown): boolean {
  if (!isRoomDay(last) || !isRoomDay(next) || last.room !== next.room) return false;
  last.busy.push(...next.busy);
  join(last.open, next.open);
  join(last.free, next.free);
  return true;
}

function join(spans: RoomDay["free"], more: RoomDay["free"]) {
  for (const span of more) {
    const last = spans.at(-1);
    if (last?.end === span.start && last.available === span.available) last.end = span.end;
    else spans.push(span);
  }
}

/** Follows `next_cursor` until it has every room. */
export async function callAllRooms<Result extends { rooms: unknown[] }>(link: Link, name: string, input: object) {
  const page = (cursor?: string) =>
    call<Result & { next_cursor?: string }>(link, name, { ...input, limit: 200, cursor });
  const whole = await page();
  for (let cursor = whole.next_cursor; cursor;) {
    const next = await page(cursor);
    for (const room of next.rooms) if (!continues(whole.rooms.at(-1), room)) whole.rooms.push(room);
    cursor = next.next_cursor;
  }
  return whole as Result;
}
