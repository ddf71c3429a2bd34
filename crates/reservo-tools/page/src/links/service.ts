// In the browser: MCP over HTTP, with the member's token.

import { type Link, Refusal, type ToolResult } from "./link.ts";

const PATIENCE = 30_000;
const KEY = "reservo-token";
const VERSION = "2026-07-28";
const META = { "io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {} };
const OFFLINE = {
  error: "offline",
  message: "Reservo cannot be reached. Check your connection. It is safe to try again.",
};

/** The token from an invitation link, which is then taken out of the address bar, or else the one that was kept. */
export function knownToken() {
  const invited = new URLSearchParams(location.hash.slice(1)).get("token");
  if (invited) history.replaceState(null, "", location.pathname);
  return invited ?? localStorage.getItem(KEY);
}

/** Waits and sends again while the service asks for that, so that a long list goes on from the page where it was. */
async function post(headers: HeadersInit, body: string) {
  const deadline = performance.now() + PATIENCE;
  for (;;) {
    const response = await fetch("/mcp", { method: "POST", headers, body, signal: AbortSignal.timeout(PATIENCE) });
    const answer = await response.json();
    const wait = 1000 * Number(response.headers.get("Retry-After") ?? 1);
    if (response.status !== 429 || !(performance.now() + wait < deadline)) return answer;
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

export class ServiceLink implements Link {
  readonly #token: string;

  constructor(token: string) {
    this.#token = token;
  }

  /** Checks the token and keeps it. Gives whether it may book. */
  async signIn() {
    const { tools } = await this.#request<{ tools: { name: string }[] }>("tools/list");
    localStorage.setItem(KEY, this.#token);
    return tools.some((tool) => tool.name === "book_room");
  }

  signOut() {
    localStorage.removeItem(KEY);
    location.reload();
  }

  callTool(name: string, input: object) {
    return this.#request<ToolResult>("tools/call", { name, arguments: input });
  }

  async #request<Result>(method: string, params?: { name: string; arguments: object }): Promise<Result> {
    const headers = {
      Authorization: `Bearer ${encodeURIComponent(this.#token)}`,
      "Content-Type": "application/json",
      "MCP-Protocol-Version": VERSION,
      "Mcp-Method": method,
      ...(params && { "Mcp-Name": params.name }),
    };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta: META } });
    const answer = await post(headers, body).catch(() => OFFLINE);
    if (answer.result) return answer.result;
    if (answer.error === "unauthorized" && localStorage.getItem(KEY) === this.#token) localStorage.removeItem(KEY);
    throw new Refusal(answer.message ? answer : { error: "internal", message: answer.error.message });
  }
}
