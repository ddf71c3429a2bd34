// Runs in the browser, as a chat that shows one MCP App.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

window.showApp = async ({ html, input, result, theme, canCall }) => {
  const frame = Object.assign(document.createElement("iframe"), { title: "App", sandbox: "allow-scripts" });
  frame.style = "display: block; width: 100%; border: 0";
  document.body.append(frame);
  const capabilities = canCall ? { serverTools: {}, updateModelContext: { text: {} } } : {};
  const hostContext = { theme, containerDimensions: { maxHeight: 640 } };
  const bridge = new AppBridge(null, { name: "chat", version: "1" }, capabilities, { hostContext });
  if (canCall) bridge.oncalltool = (params) => window.callTool(params);
  bridge.onupdatemodelcontext = async ({ content }) => {
    window.modelContext = content[0].text;
    return {};
  };
  bridge.onsizechange = ({ height }) => frame.style.setProperty("height", `${height}px`);
  const initialized = new Promise((resolve) => {
    bridge.oninitialized = resolve;
  });
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await initialized;
  await bridge.sendToolInput({ arguments: input });
  await bridge.sendToolResult(result);
  window.bridge = bridge;
};
