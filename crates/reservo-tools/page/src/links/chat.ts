// In a chat: JSON-RPC with the host around the frame, as MCP Apps (2026-01-26) describes it.

import { type Link, Refusal, type ToolResult } from "./link.ts";

interface HostContext {
  theme?: "light" | "dark";
  styles?: { variables?: Record<string, string | undefined> };
  containerDimensions?: { height?: number; maxHeight?: number };
}

interface Message {
  jsonrpc?: string;
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

export type ToolInput = Record<string, unknown>;

export class ChatLink implements Link {
  readonly #waiting = new Map<Message["id"], (reply: Message) => void>();
  readonly #deeds: string[] = [];
  readonly #show: (input: ToolInput, result: ToolResult) => void;
  #input: ToolInput = {};
  #lastId = 0;

  /** `show` gets the call that the model made, once it has a result. */
  constructor(show: (input: ToolInput, result: ToolResult) => void) {
    this.#show = show;
    addEventListener(
      "message",
      ({ source, data }) => source === parent && data?.jsonrpc === "2.0" && this.#receive(data),
    );
  }

  async connect() {
    const hello = { protocolVersion: "2026-01-26", appInfo: { name: "Reservo", version: "1" }, appCapabilities: {} };
    adopt((await this.#request<{ hostContext?: HostContext }>("ui/initialize", hello)).hostContext);
    send({ method: "ui/notifications/initialized", params: {} });
    const tellSize = () =>
      send({ method: "ui/notifications/size-changed", params: { height: document.body.offsetHeight } });
    new ResizeObserver(tellSize).observe(document.body);
  }

  callTool(name: string, input: object) {
    return this.#request<ToolResult>("tools/call", { name, arguments: JSON.parse(JSON.stringify(input)) });
  }

  /** Each update replaces the one before, so it repeats all that was done. */
  report(sentence: string) {
    this.#deeds.push(sentence);
    const text = `In the schedule view, the person did this themself:\n${this.#deeds.join("\n")}`;
    this.#request("ui/update-model-context", { content: [{ type: "text", text }] }).catch(() => {});
  }

  async #request<Result>(method: string, params: object) {
    const id = ++this.#lastId;
    const { result, error } = await new Promise<Message>((resolve) => {
      this.#waiting.set(id, resolve);
      send({ id, method, params });
    });
    this.#waiting.delete(id);
    if (error) throw new Refusal({ error: "offline", message: `The chat could not reach Reservo: ${error.message}` });
    return result as Result;
  }

  #receive(message: Message) {
    const { id, method, params } = message;
    if (!method) this.#waiting.get(id)?.(message);
    else if (method === "ping" || method === "ui/resource-teardown") send({ id, result: {} });
    else if (id !== undefined) send({ id, error: { code: -32601, message: "Method not found" } });
    else if (method === "ui/notifications/host-context-changed") adopt(params as HostContext);
    else if (method === "ui/notifications/tool-input")
      this.#input = (params as { arguments?: ToolInput }).arguments ?? {};
    else if (method === "ui/notifications/tool-result") this.#show(this.#input, params as ToolResult);
    else if (method === "ui/notifications/tool-cancelled")
      this.#show({}, { isError: true, content: [{ text: "The call was cancelled." }] });
  }
}

function send(message: object) {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

function adopt({ theme, styles, containerDimensions: size }: HostContext = {}) {
  const root = document.documentElement;
  if (theme) root.dataset.theme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) root.style.setProperty(name, value ?? null);
  const height = size?.height ?? size?.maxHeight;
  if (height) root.style.setProperty("--room-to-grow", `${height}px`);
}
