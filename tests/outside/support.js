import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const BINARY = here("../../target/release/reservo-server");

/** A scratch home folder and database, removed when the test ends. */
export function scratch(test) {
  const folder = mkdtempSync(join(tmpdir(), "reservo-"));
  test.after(() => rmSync(folder, { recursive: true, force: true }));
  const env = { HOME: folder, RESERVO_DATABASE: join(folder, "venue.db") };
  const run = (...words) => execFileSync(BINARY, words, { env, encoding: "utf8", stdio: "pipe" });
  return { folder, env, run, call: (tool, input = {}) => JSON.parse(run("call", tool, JSON.stringify(input))) };
}
