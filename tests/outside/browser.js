// Real Chromium, and the two ways in which people reach the page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createServer } from "node:http";
import { after } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import axe from "axe-core";
import { buildSync } from "esbuild";
import { chromium } from "playwright-core";
import { BINARY, here, listen } from "./support.js";

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

/** A tab in a zone far from the venue's. Any script error or breach of the content security policy fails the test. */
export async function openTab(test, url, options = {}) {
  const context = await browser.newContext({ timezoneId: "Pacific/Auckland", locale: "en-GB", ...options });
  const [page, errors] = [await context.newPage(), []];
  page.setDefaultTimeout(15_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => /Content Security Policy|TrustedHTML/.test(line.text()) && errors.push(line.text()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  return page;
}

export async function assertAccessible(frame) {
  await frame.evaluate(axe.source);
  const { violations } = await frame.evaluate(() => window.axe.run({ iframes: false }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
}

/** A host on the official AppBridge. Its model has just called the tool. */
export async function openChat(test, env, tool, input, { theme = "light", width = 720, canCall = true } = {}) {
  const client = new Client({ name: "reservo-checks", version: "1" });
  await client.connect(new StdioClientTransport({ command: BINARY, env }));
  test.after(() => client.close());
  const { resourceUri } = (await client.listTools()).tools.find(({ name }) => name === tool)._meta.ui;
  const [view] = (await client.readResource({ uri: resourceUri })).contents;
  assert.equal(view.mimeType, "text/html;profile=mcp-app");

  const blank = createServer((_, response) =>
    response.end("<!doctype html><title>Chat</title><body style='margin:0'>"),
  );
  const page = await openTab(test, await listen(test, blank), { viewport: { width, height: 700 } });
  await page.exposeFunction("callTool", (params) => client.callTool(params));
  const [host] = buildSync({ entryPoints: [here("chat-host.js")], bundle: true, write: false }).outputFiles;
  await page.addScriptTag({ content: host.text });
  const result = await client.callTool({ name: tool, arguments: input });
  await page.evaluate((call) => window.showApp(call), { html: view.text, input, result, theme, canCall });
  return { page, frame: page.frames()[1] };
}
