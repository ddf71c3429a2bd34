// The page's only way to Reservo: its tools.

import type { Problem } from "../types.ts";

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

/** Follows `next_cursor` until it has every room. */
export async function callAllRooms<Result extends { rooms: unknown[] }>(link: Link, name: string, input: object) {
  const page = (cursor?: string) =>
    call<Result & { next_cursor?: string }>(link, name, { ...input, limit: 200, cursor });
  const whole = await page();
  for (let cursor = whole.next_cursor; cursor; ) {
    const next = await page(cursor);
    whole.rooms.push(...next.rooms);
    cursor = next.next_cursor;
  }
  return whole as Result;
}
