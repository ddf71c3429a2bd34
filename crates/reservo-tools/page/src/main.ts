// Starts the page: inside a chat if it is in a frame, and otherwise in the browser.

import { fill } from "./dom.ts";
import { ChatLink, type ToolInput } from "./links/chat.ts";
import { callAllRooms, problemOf, type ToolResult, unwrap } from "./links/link.ts";
import { knownToken, ServiceLink } from "./links/service.ts";
import { Site } from "./site.ts";
import type { Found, Schedule, Venue } from "./types.ts";
import { Planner } from "./views/planner.ts";
import { signInView } from "./views/sign-in.ts";
import { failed, loading } from "./views/states.ts";
import { Wall } from "./views/wall.ts";

const RETRY_MS = 15_000;
const root = document.getElementById("app") ?? document.body;

async function inBrowser(token: string | null) {
  if (!token) return signInView(root, inBrowser);
  fill(root, loading());
  try {
    const link = new ServiceLink(token);
    const canBook = await link.signIn();
    const site = new Site(link, await callAllRooms<Venue>(link, "list_rooms", {}), canBook);
    document.title = site.venue.venue;
    const showPlanner = () => new Planner(root, site, {}, canBook ? undefined : showWall).start();
    const showWall = () => new Wall(root, site, showPlanner).start();
    (canBook ? showPlanner : showWall)();
  } catch (failure) {
    const problem = problemOf(failure);
    if (problem.error === "unauthorized" || problem.error === "forbidden")
      return signInView(root, inBrowser, problem.message);
    // A wall display has nobody to press the button.
    const timer = setTimeout(() => inBrowser(token), RETRY_MS);
    fill(
      root,
      failed(problem, () => [clearTimeout(timer), inBrowser(token)]),
    );
  }
}

/** All that a schedule says about its venue, for a host that lets the page call no tools. */
function outlineOf({ timezone, now, rooms }: Schedule): Venue {
  const named = rooms.map(({ room }) => ({ id: room, name: room, amenities: [] }));
  return {
    venue: "",
    timezone,
    now,
    currency: "",
    slot_minutes: 15,
    prices_include_tax: false,
    rooms: named,
    extras: [],
  };
}

async function inChat(link: ChatLink, input: ToolInput, result: ToolResult) {
  try {
    const answer = unwrap<Schedule | Found>(result);
    const venue = await callAllRooms<Venue>(link, "list_rooms", {}).catch((failure) =>
      "rooms" in answer ? undefined : Promise.reject(failure),
    );
    const site = new Site(link, venue ?? outlineOf(answer as Schedule), venue !== undefined);
    new Planner(root, site, "rooms" in answer ? { schedule: answer, input } : { found: answer, input }).start();
  } catch (failure) {
    fill(root, failed(problemOf(failure)));
  }
}

if (parent === window) {
  addEventListener("hashchange", () => location.reload());
  inBrowser(knownToken());
} else {
  document.documentElement.classList.add("in-chat");
  fill(root, loading());
  const link: ChatLink = new ChatLink((input, result) => inChat(link, input, result));
  link.connect().catch((failure) => fill(root, failed(problemOf(failure))));
}
