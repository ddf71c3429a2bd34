import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const BINARY = process.env.RESERVO_TEST_BINARY ?? here("../../target/release/reservo-server");

/** A scratch home folder and database, removed when the test ends. */
export function scratch(test) {
  const folder = mkdtempSync(join(tmpdir(), "reservo-"));
  test.after(() => rmSync(folder, { recursive: true, force: true }));
  const env = { HOME: folder, RESERVO_DATABASE: join(folder, "venue.db") };
  const run = (...words) => execFileSync(BINARY, words, { env, encoding: "utf8", stdio: "pipe" });
  const call = (tool, input = {}) => JSON.parse(run("call", tool, JSON.stringify(input)));

  /** Saves a member, and gives a token for them. */
  function invite(member, ...options) {
    call("save_member", member);
    return run("token", "create", member.email, ...options).trim();
  }

  /** Starts the shared service on loopback, and gives its URL. */
  async function serve(...options) {
    const child = spawn(BINARY, ["serve", "--http", "127.0.0.1:0", ...options], { env });
    test.after(() => child.kill("SIGKILL"));
    const [line] = await once(createInterface({ input: child.stderr }), "line");
    return line.replace("listening on ", "");
  }

  return { folder, env, run, call, invite, serve };
}

/** Puts one of Node's HTTP servers on loopback until the test ends, and gives its URL. */
export async function listen(test, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
