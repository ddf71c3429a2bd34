// The minimal booking server on the official TypeScript SDK. Its arguments are a database file and schema.sql.
// It reads times as UTC, which spares it the zone work that the others do.

import { readFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const CENTS_PER_HOUR = 3000;

const database = new DatabaseSync(process.argv[2]);
database.exec(readFileSync(process.argv[3], "utf8"));
const last = database.prepare("SELECT ends FROM bookings WHERE room = ? AND starts < ? ORDER BY starts DESC LIMIT 1");
const insert = database.prepare("INSERT INTO bookings VALUES (NULL, ?, ?, ?, ?)");
const [begin, commit] = [database.prepare("BEGIN IMMEDIATE"), database.prepare("COMMIT")];

const text = z.string();
const inputSchema = z.object({ room: text, start: text, duration_minutes: z.number(), member: text });
const outputSchema = z.object({
  id: z.number(),
  room: text,
  start: text,
  end: text,
  total: text,
  bookable: z.boolean(),
});
type Wish = z.infer<typeof inputSchema>;

function decide(wish: Wish) {
  const start = Date.parse(`${wish.start}Z`) / 1000;
  const end = start + 60 * wish.duration_minutes;
  return { start, end, bookable: Number(last.get(wish.room, end)?.ends ?? 0) <= start };
}

function answer(id: number, wish: Wish, { start, end, bookable }: ReturnType<typeof decide>) {
  const time = (seconds: number) => new Date(1000 * seconds).toISOString();
  const total = ((CENTS_PER_HOUR * wish.duration_minutes) / 6000).toFixed(2);
  const structuredContent = { id, room: wish.room, start: time(start), end: time(end), total, bookable };
  return { content: [{ type: "text" as const, text: JSON.stringify(structuredContent) }], structuredContent };
}

const server = new McpServer({ name: "peer", version: "1" });
server.registerTool("get_quote", { inputSchema, outputSchema }, (wish) => answer(0, wish, decide(wish)));
server.registerTool("book_room", { inputSchema, outputSchema }, (wish) => {
  begin.run();
  const decision = decide(wish);
  const row = decision.bookable && insert.run(wish.room, decision.start, decision.end, wish.member);
  commit.run();
  if (!row) throw new Error("The room is taken");
  return answer(Number(row.lastInsertRowid), wish, decision);
});
await server.connect(new StdioServerTransport());
