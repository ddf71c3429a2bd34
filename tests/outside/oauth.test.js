// Sign-in through a real OpenID provider on loopback, with the official client's own discovery and code flow.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import Provider from "oidc-provider";
import { listen, scratch } from "./support.js";

const ADA = "ada@example.org";
const CALLBACK = "http://127.0.0.1/callback";

async function newKey(kid, alg = "RS256") {
  const { privateKey } = await generateKeyPair(alg, { extractable: true });
  return { privateKey, header: { alg, kid }, jwk: { ...(await exportJWK(privateKey)), alg, kid, use: "sig" } };
}

/** A venue with one member, and its provider. */
async function venue(t) {
  const site = scratch(t);
  site.call("save_member", { email: ADA });
  const state = { keyFetches: 0 };
  const server = createServer((request, response) => {
    state.keyFetches += request.url === "/jwks" ? 1 : 0;
    state.answer(request, response);
  });
  const issuer = await listen(t, server);
  state.useKeys = (...keys) => {
    const resourceServer = () => ({ scope: "email", accessTokenFormat: "jwt" });
    state.answer = new Provider(issuer, {
      jwks: { keys: keys.map((key) => key.jwk) },
      claims: { email: ["email", "email_verified"] },
      findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id }) }),
      extraTokenClaims: (_, token) => ({ email: token.accountId, email_verified: true }),
      features: {
        registration: { enabled: true },
        resourceIndicators: { enabled: true, getResourceServerInfo: resourceServer },
      },
    }).callback();
  };
  const key = await newKey("first");
  state.useKeys(key);
  const url = `${await site.serve("--oauth-issuer", issuer)}/mcp`;

  const claims = (changes) => {
    const exp = Math.floor(Date.now() / 1000) + 600;
    return { iss: issuer, aud: url, exp, email: ADA, email_verified: true, ...changes };
  };
  const sign = (changes, signer = key) =>
    new SignJWT(claims(changes)).setProtectedHeader(signer.header).sign(signer.privateKey);
  async function status(token) {
    const headers = { Authorization: `Bearer ${await token}`, "Content-Type": "application/json" };
    return (await fetch(url, { method: "POST", headers, body: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' }))
      .status;
  }
  return { site, state, server, key, url, claims, sign, status };
}

/** Does what a person does in the provider's pages, and gives the code that comes back. */
async function signInAs(login, start) {
  const cookies = new Map();
  let [url, form] = [start, undefined];
  for (let step = 0; step < 12 && !url.href.startsWith(CALLBACK); step++) {
    const headers = { Cookie: [...cookies].map((pair) => pair.join("=")).join("; ") };
    const response = await fetch(url, { method: form ? "POST" : "GET", body: form, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) cookies.set(...cookie.split(";")[0].split("="));
    const prompt = (await response.text()).match(/name="prompt" value="(\w+)"/)?.[1];
    form = prompt && new URLSearchParams({ prompt, login, password: "any" });
    url = new URL(response.headers.get("location") ?? url, url);
  }
  assert.ok(url.searchParams.has("code"), url.href);
  return url.searchParams.get("code");
}

test("the official client finds the provider, signs in, and books as the member", async (t) => {
  const { url } = await venue(t);
  const kept = {};
  const keep = (name) => (value) => Object.assign(kept, { [name]: value });
  const authProvider = {
    redirectUrl: CALLBACK,
    clientMetadata: { redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    redirectToAuthorization: keep("page"),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
  const [client, first] = [new Client({ name: "reservo-checks", version: "1" }), transport()];
  await assert.rejects(client.connect(first), UnauthorizedError);
  await first.finishAuth(await signInAs("Ada@example.org", kept.page));
  await client.close();
  await client.connect(transport());
  const wish = { room: "focus", start: "tomorrow 10:00", duration_minutes: 60 };
  assert.equal((await client.callTool({ name: "book_room", arguments: wish })).structuredContent.booking.member, ADA);
  await client.close();
});

test("a token that is wrong in any one way gets nothing", async (t) => {
  const { site, key, claims, sign, status } = await venue(t);
  const now = Math.floor(Date.now() / 1000);
  const asSharedSecret = { header: { alg: "HS256", kid: "first" }, privateKey: Buffer.from(key.jwk.n, "base64url") };
  const cases = [
    ["right", sign(), 200],
    ["expired", sign({ exp: now - 2 }), 401],
    ["no expiry", sign({ exp: undefined }), 401],
    ["not yet valid", sign({ nbf: now + 300 }), 401],
    ["other audience", sign({ aud: "https://other.example.org/mcp" }), 401],
    ["no audience", sign({ aud: undefined }), 401],
    ["other issuer", sign({ iss: "https://other.example.org" }), 401],
    ["no issuer", sign({ iss: undefined }), 401],
    ["other key", sign({}, await newKey("first")), 401],
    ["public key as a secret", sign({}, asSharedSecret), 401],
    ["unsigned", new UnsecuredJWT(claims()).encode(), 401],
    ["unverified email", sign({ email_verified: false }), 403],
    ["no member", sign({ email: "eve@example.org" }), 403],
  ];
  for (const [name, token, expected] of cases) assert.equal(await status(token), expected, name);
  site.call("save_member", { email: ADA, active: false });
  assert.equal(await status(sign()), 403);
});

test("keys are cached, follow a rotation, and outlast the provider", async (t) => {
  const { state, server, sign, status } = await venue(t);
  for (let call = 0; call < 5; call++) assert.equal(await status(sign()), 200);
  assert.equal(state.keyFetches, 1);

  const second = await newKey("second", "ES256");
  state.useKeys(second, await newKey("third"));
  await sleep(1100);
  assert.deepEqual([await status(sign({}, second)), await status(sign())], [200, 401]);

  server.close().closeAllConnections();
  assert.equal(await status(sign({}, second)), 200);
});
