// The schedule page in Chromium: through the service, and through the official AppBridge.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import test from "node:test";
import { assertAccessible, openChat, openTab } from "./browser.js";
import { scratch } from "./support.js";

const ADA = { email: "ada@example.org", name: "Ada King" };
const BOB = { email: "bob@example.org", name: "Bob Stone" };
const MARKUP = '<img src=x onerror="document.title=1"><b>Bold</b>';
const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
const DAY = inDays(5);

/** The sample venue in Madrid, edited as asked. */
function venue(t, edit = (toml) => toml) {
  const site = scratch(t);
  const toml = site.run("venue", "show").replace(/timezone = .*/, 'timezone = "Europe/Madrid"');
  site.apply = (change) => {
    writeFileSync(`${site.folder}/venue.toml`, change(edit(toml)));
    site.run("venue", "apply", `${site.folder}/venue.toml`);
  };
  site.apply((same) => same);
  site.book = (room, start, more) => site.call("book_room", { room, start, duration_minutes: 60, ...more }).booking;
  site.bookings = () => site.call("list_bookings").bookings;
  return site;
}

async function signIn(t, site, member, day, ...options) {
  const page = await openTab(t, `${await site.serve()}/#token=${site.invite(member, ...options)}`);
  if (day) await page.getByLabel("Date").fill(day);
  return page;
}

const press = (view, name) => view.getByRole("button", { name }).first().click();
const choose = (view, label, option) =>
  view.getByRole("combobox", { name: label, exact: true }).selectOption({ label: option });
const sees = (view, text) => view.getByText(text).first().waitFor();

async function bookMoveAndCancel(view, site) {
  await press(view, /^Studio, free 07:00–22:00/);
  await choose(view, "From", "10:00");
  await choose(view, "Until", "11:30");
  await view.getByLabel("Title").fill(MARKUP);
  await sees(view, "100% refund until 24 h");
  await assertAccessible(view);
  await press(view, "Book for 45.00 EUR");
  await sees(view, "Booked Studio");
  const [booked] = site.bookings();
  assert.deepEqual([booked.start.slice(0, 16), booked.member, booked.title], [`${DAY}T10:00`, ADA.email, MARKUP]);

  await press(view, /^Studio, <img/);
  await view.getByRole("heading", { name: MARKUP }).waitFor();
  assert.equal(await view.locator("img, b").count(), 0);
  await assertAccessible(view);
  await press(view, "Move");
  await choose(view, "Room", "Boardroom");
  await choose(view, "From", "14:00");
  await press(view, "Save");
  await sees(view, "The total would be 82.50 EUR, instead of 45.00 EUR");
  assert.equal(site.bookings()[0].room, "studio");
  await press(view, "Save for 82.50 EUR");

  await press(view, /^Boardroom, <img.*14:00–15:30/);
  await press(view, "Cancel booking");
  await sees(view, "costs nothing");
  await press(view, "Yes, cancel it");
  await sees(view, "Cancelled Boardroom");
  assert.deepEqual(site.bookings(), []);
}

test("a member books, moves and cancels in a browser that is in another zone", async (t) => {
  const site = venue(t);
  await bookMoveAndCancel(await signIn(t, site, ADA, DAY), site);
});

test("the same works in a chat, which learns of it and sets the theme and the size", async (t) => {
  const site = venue(t);
  site.call("save_member", ADA);
  const { page, frame } = await openChat(t, { ...site.env, RESERVO_MEMBER: ADA.email }, "get_schedule", { from: DAY });
  await bookMoveAndCancel(frame, site);
  await page.waitForFunction(() =>
    /Booked Studio.*booking_id \w{8}.*\nChanged to Boardroom.*\nCancelled/.test(window.modelContext),
  );
  await page.evaluate(() => window.bridge.setHostContext({ theme: "dark" }));
  await frame.waitForFunction(() => getComputedStyle(document.body).backgroundColor === "rgb(36, 40, 45)");
  await assertAccessible(frame);
  await frame.waitForFunction(() => innerHeight > 200 && innerHeight === document.body.offsetHeight);
});

test("a search's options can be booked in a chat, and a host that allows no calls still shows the result", async (t) => {
  const site = venue(t);
  const { frame } = await openChat(t, site.env, "find_rooms", { duration_minutes: 90, from: DAY, attendees: 5 });
  await press(frame, /^Boardroom.*07:00–08:30.*82.50 EUR/);
  await press(frame, "Book for 82.50 EUR");
  await sees(frame, "Booked Boardroom");
  assert.equal(site.bookings()[0].attendees, 5);
  const mute = await openChat(t, site.env, "get_schedule", { from: DAY }, { canCall: false });
  await sees(mute.frame, "07:00–08:30");
});

test("a slot that was taken meanwhile offers alternatives, and a new price is asked again", async (t) => {
  const site = venue(t);
  const page = await signIn(t, site, ADA, DAY);
  await press(page, /^Focus, free/);
  await choose(page, "From", "10:00");
  await sees(page, "10:00-11:00");
  site.book("focus", `${DAY}T10:00`, { guest: "Noa", title: "Private matter" });
  await press(page, "Book for 15.00 EUR");
  assert.equal(await page.getByRole("alert").innerText(), "Focus is taken for some or all of that time.");
  await assertAccessible(page);
  await press(page, /^Focus.*11:00–12:00.*15.00/);
  await sees(page, "11:00-12:00");
  site.apply((toml) => toml.replace("hourly_rate = 15", "hourly_rate = 16"));
  await press(page, "Book for 15.00 EUR");
  await sees(page, "The price has just changed");
  await press(page, "Book for 16.00 EUR");
  await sees(page, "Booked Focus");
  assert.doesNotMatch(await page.locator("#app").innerHTML(), /Noa|Private/);
});

test("the day on which the clocks go back has 25 hours, and each can be booked", async (t) => {
  const isChange = (day) => day.slice(5) >= "10-25" && day.slice(5, 7) === "10" && new Date(day).getUTCDay() === 0;
  const day = Array.from({ length: 380 }, (_, days) => inDays(days + 2)).find(isChange);
  const site = venue(t, (toml) =>
    toml.replace("07:00-22:00", "00:00-24:00").replace("[tiers.basic]", "$&\nhorizon_days = 400"),
  );
  const page = await signIn(t, site, ADA, day);
  await press(page, /^Focus, free 00:00–00:00/);
  const hours = await page.locator(".ruler span").allInnerTexts();
  assert.deepEqual([hours.length, hours.slice(1, 5)], [25, ["01:00", "02:00", "02:00", "03:00"]]);
  await choose(page, "From", "02:00 (second)");
  await press(page, "Book for 15.00 EUR");
  const booked = page.getByRole("button", { name: /^Focus, Your booking/ });
  const [box, hour] = [await booked.boundingBox(), await page.locator(".ruler span").nth(3).boundingBox()];
  assert.ok(Math.abs(box.x - hour.x) < 2);
  assert.equal(site.bookings()[0].start, `${day}T02:00:00+01:00`);
  await press(page, "Week");
  await sees(page, "Clocks change");
});

test("a session is proposed whole with its deposit, and a desk that is out of use is named", async (t) => {
  const rooms = `
[rooms.hall]
capacity = 80
deposit = 200
sessions = [{ name = "morning", hours = "09:00-13:00", price = 50 }]
[rooms.desks]
capacity = 1
count = 2
unit_names = ["Window", "Door"]
hourly_rate = 4
`;
  const site = venue(t, (toml) => toml + rooms);
  site.call("block_room", { room: "desks", unit: 1, start: `${DAY}T09:00`, duration_minutes: 240 });
  const page = await signIn(t, site, ADA, DAY);
  await sees(page, "Window out of use");
  await press(page, /^hall, free/i);
  await sees(page, "09:00-13:00");
  await sees(page, "A refundable deposit of 200.00 EUR is billed as well.");
  await press(page, "Book for 50.00 EUR");
  await sees(page, /Booked hall/i);

  site.book("studio", `${DAY}T15:00`, { member: ADA.email });
  await page.reload();
  await page.getByLabel("Date").fill(DAY);
  await press(page, /^Studio, Your booking/);
  await press(page, "Move");
  await page.getByRole("combobox", { name: "Room", exact: true }).selectOption("hall");
  await sees(page, "A refundable deposit of 200.00 EUR is billed as well.");
});

test("a late booking can be extended, and shows its fee before it is cancelled", async (t) => {
  const site = venue(t, (toml) =>
    toml.replace("notice_hours = 24", "notice_hours = 999").replace("[cancellation]", "$&\ngrace_minutes = 0"),
  );
  site.call("save_member", ADA);
  site.book("studio", `${DAY}T10:00`, { member: ADA.email });
  const page = await signIn(t, site, ADA, DAY);
  await press(page, /^Studio, Your booking/);
  await press(page, "Extend");
  await press(page, "Save");
  await press(page, "Save for 45.00 EUR");
  await press(page, /^Studio, Your booking.*10:00–11:30/);
  await press(page, "Cancel booking");
  await press(page, "Cancel and pay 22.50 EUR");
  await sees(page, "Fee 22.50 EUR");
});

test("staff filter rooms, see holders, and book for a member by keyboard alone", async (t) => {
  const site = venue(t);
  site.call("save_member", BOB);
  site.book("boardroom", `${DAY}T07:00`, { member: BOB.email, title: "Audit" });
  const page = await signIn(t, site, { ...ADA, role: "staff" }, DAY);
  await press(page, "screen");
  await page.getByRole("group", { name: "Focus" }).waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Boardroom, Audit, Bob Stone, 07:00–08:00" }).waitFor();
  await page.getByRole("button", { name: "whiteboard" }).focus();
  for (const key of ["Tab", "ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("combobox", { name: "For", exact: true }).press("ArrowDown");
  await page.keyboard.press("Tab");
  await page.keyboard.type("Bob Stone");
  await page.keyboard.press("Tab");
  await sees(page, "Book for 55.00 EUR");
  await page.keyboard.press("Enter");
  await sees(page, "Booked Boardroom");
  assert.deepEqual([site.bookings()[1].member, site.bookings()[1].start.slice(11, 16)], [BOB.email, "08:00"]);
  await page.waitForFunction(() => document.activeElement.closest(".scroller"));
  await page.getByLabel("People").fill("99");
  await page.keyboard.press("Enter");
  await sees(page, "No room fits");
});

test("signing in keeps the token out of every URL, and being offline or revoked is said", async (t) => {
  const site = venue(t);
  const [url, token] = [await site.serve(), site.invite(ADA)];
  const page = await openTab(t, url, { colorScheme: "dark" });
  page.on("request", (request) => assert.ok(!request.url().includes(token)));
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await sees(page, "wrong or revoked");
  await assertAccessible(page);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("group", { name: "Focus" }).waitFor();
  await assertAccessible(page);

  await page.context().setOffline(true);
  await press(page, "Next day");
  await sees(page, "You are offline");
  await page.context().setOffline(false);
  await page.getByRole("group", { name: "Focus" }).waitFor();
  await press(page, "Sign out");
  await page.getByLabel("Token").waitFor();
  assert.equal(await page.evaluate(() => localStorage.length), 0);

  await page.goto(`${url}/#token=${token}`);
  await sees(page, "Ada King");
  assert.equal(page.url(), `${url}/`);
  site.run("token", "revoke", token);
  await press(page, "Next day");
  await page.getByLabel("Token").waitFor();
  assert.match((await fetch(url)).headers.get("content-security-policy"), /^default-src 'none'; script-src 'sha256-/);
});

test("a read-only token gets the wall, which refreshes itself", async (t) => {
  const site = venue(t, (toml) => toml.replace("07:00-22:00", "00:00-24:00"));
  const page = await signIn(t, site, { email: "wall@example.org" }, undefined, "--read-only");
  await page.clock.install();
  await page.reload();
  await sees(page, "Nothing else");
  site.book("studio", "now", { guest: "Noa" });
  await page.clock.runFor(31_000);
  await page.getByRole("listitem").filter({ hasText: "Studio" }).getByText("In use").waitFor();
  await assertAccessible(page);
  await press(page, "Schedule");
  await page.getByRole("group", { name: "Focus" }).waitFor();
  assert.equal(await page.locator(".track button").count(), 0);
});

test("a room that is too busy for one page is shown whole, at the pace that the service allows", async (t) => {
  const site = venue(t, (toml) => `${toml}\n[rooms.hall]\ncapacity = 1\nhourly_rate = 1\ncount = 1000\n`);
  const row = (_, index) => `hall,${DAY} ${index < 900 ? "09" : "14"}:00,60,Guest ${index}`;
  writeFileSync(
    `${site.folder}/desks.csv`,
    ["room,start,minutes,guest", ...Array.from({ length: 1800 }, row)].join("\n"),
  );
  site.run("import", "bookings", `${site.folder}/desks.csv`);
  const token = site.invite({ ...ADA, role: "staff" });
  const page = await openTab(t, `${await site.serve("--rate-limit", "10")}/#token=${token}`);
  const refused = page.waitForResponse((response) => response.status() === 429);
  await page.getByLabel("Date").fill(DAY);
  await refused;
  await page.getByRole("button", { name: /Guest 1799\b/ }).waitFor();
  assert.equal(await page.locator(".item.busy").count(), 1800);
  assert.equal(await page.getByRole("group", { name: "hall" }).locator(".open").count(), 1);
});
