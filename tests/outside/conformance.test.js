// The official conformance suite: each scenario of both eras that needs no fixture tools.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createServer, request } from "node:http";
import test from "node:test";
import { promisify } from "node:util";
import { here, listen, scratch } from "./support.js";

const BOTH = [
  "tools-list",
  "resources-list",
  "prompts-list",
  "dns-rebinding-protection",
  "server-sse-multiple-streams",
];
const SCENARIOS = {
  "2025-11-25": [...BOTH, "server-initialize", "ping", "server-session-lifecycle"],
  "2026-07-28": [
    ...BOTH,
    "server-stateless",
    "caching",
    "http-header-validation",
    "sep-2164-resource-not-found",
    "input-required-result-unsupported-methods",
  ],
};

/** The suite sends no token, so this adds one and passes all else on as it is. */
function proxyTo(url, token) {
  return createServer((incoming, outgoing) => {
    const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${token}`];
    const passed = request(url + incoming.url, { method: incoming.method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(passed.on("error", () => outgoing.destroy()));
  });
}

for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    test(`${scenario}, ${revision}`, async (t) => {
      const site = scratch(t);
      const token = site.invite({ email: "ada@example.org" });
      const url = `${await listen(t, proxyTo(await site.serve(), token))}/mcp`;
      const words = ["server", "--url", url, "--scenario", scenario, "--spec-version", revision];
      const excused = scenario === "server-stateless" ? ["--expected-failures", here("needs-fixtures.yaml")] : [];
      const suite = promisify(execFile)(here("node_modules/.bin/conformance"), [...words, ...excused], {
        cwd: site.folder,
      });
      const { stdout } = await suite.catch((failure) => assert.fail(failure.stdout + failure.stderr));
      assert.match(stdout, /Passed: \d+\/\d+/);
      t.diagnostic(stdout.match(/Passed: .*/)[0]);
    });
  }
}
