// The official clients and the Inspector each list, book and read, in each era that they speak.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import test from "node:test";
import { promisify } from "node:util";
import { Client as Client2, StreamableHTTPClientTransport as Http2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { BINARY, here, scratch } from "./support.js";

const run = promisify(execFile);
const INFO = { name: "reservo-checks", version: "1" };
const WISH = { room: "focus", start: "tomorrow 10:00", duration_minutes: 60 };
const POLICY = "reservo://policies/cancellation-policy";
const [HANDSHAKE, STATELESS] = ["2025-11-25", "2026-07-28"];

async function typescript(client, transport) {
  await client.connect(transport);
  try {
    const { tools } = await client.listTools();
    const booked = await client.callTool({ name: "book_room", arguments: WISH });
    const refused = await client.callTool({ name: "book_room", arguments: { ...WISH, title: "Second" } });
    const { contents } = await client.readResource({ uri: POLICY });
    assert.equal(refused.isError, true);
    assert.equal((await client.getPrompt({ name: "plan_booking" })).messages.length, 1);
    const version = client.getNegotiatedProtocolVersion?.();
    return { version, tool: tools[0].name, id: booked.structuredContent.booking.id, policy: contents[0].text };
  } finally {
    await client.close();
  }
}

function transportTo({ url, headers, ...local }, Stdio, Http) {
  return url ? new Http(new URL(url), { requestInit: { headers } }) : new Stdio(local);
}

const typescript1 = (target) => typescript(new Client1(INFO), transportTo(target, Stdio1, Http1));

const typescript2 = (mode) => (target) =>
  typescript(new Client2(INFO, { versionNegotiation: { mode } }), transportTo(target, Stdio2, Http2));

const python = (major, mode) => async (target) => {
  const interpreter = here(`../../target/outside/python-mcp${major}/bin/python`);
  const { stdout } = await run(interpreter, [here("client.py"), mode, JSON.stringify(target)]);
  return JSON.parse(stdout);
};

const inspector = (era) => async (target, site) => {
  const server = target.url
    ? [target.url, "--header", `Authorization: ${target.headers.Authorization}`]
    : [target.command, "-e", `RESERVO_DATABASE=${target.env.RESERVO_DATABASE}`];
  const ask = async (...words) => {
    const all = ["--cli", ...server, "--protocol-era", era, "--method", ...words];
    const env = { PATH: process.env.PATH, HOME: site.folder };
    return JSON.parse((await run(here("node_modules/.bin/mcp-inspector"), all, { env })).stdout);
  };
  const { tools } = await ask("tools/list", "--strict");
  const pairs = Object.entries(WISH).map(([key, value]) => `${key}=${value}`);
  const booked = await ask("tools/call", "--tool-name", "book_room", "--tool-arg", ...pairs);
  const { contents } = await ask("resources/read", "--uri", POLICY);
  return { tool: tools[0].name, id: booked.structuredContent.booking.id, policy: contents[0].text };
};

const CLIENTS = [
  ["TypeScript 1.x", typescript1],
  ["TypeScript 2.x, handshake", typescript2("legacy"), HANDSHAKE],
  ["TypeScript 2.x, probing", typescript2("auto"), STATELESS],
  ["TypeScript 2.x, stateless", typescript2({ pin: STATELESS }), STATELESS],
  ["Python 1.x", python(1, "legacy"), HANDSHAKE],
  ["Python 2.x, handshake", python(2, "legacy"), HANDSHAKE],
  ["Python 2.x, probing", python(2, "auto"), STATELESS],
  ["Python 2.x, stateless", python(2, STATELESS), STATELESS],
  ["Inspector, handshake", inspector("legacy")],
  ["Inspector, stateless", inspector("modern")],
];

const TARGETS = {
  stdio: (site) => ({ command: BINARY, env: site.env }),
  HTTP: async (site) => ({
    headers: { Authorization: `Bearer ${site.invite({ email: "ada@example.org" })}` },
    url: `${await site.serve()}/mcp`,
  }),
};

for (const [transport, target] of Object.entries(TARGETS)) {
  for (const [name, use, version] of CLIENTS) {
    test(`${name}, over ${transport}`, async (t) => {
      const site = scratch(t);
      const seen = await use(await target(site), site);
      assert.deepEqual([seen.version, seen.tool], [version, "list_rooms"]);
      assert.match(seen.policy, /100% refund until 24 h/);
      assert.equal(site.call("list_bookings").bookings[0].id, seen.id);
    });
  }
}
