// What stands in for a view that has nothing to show.

import { button, type Child, h } from "../dom.ts";
import type { Problem } from "../types.ts";

export const forPeople = ({ message, next }: Problem) => (next ? message.replace(next, "").trim() : message);

export function loading() {
  return h(
    "div",
    { class: "state", role: "status" },
    h("div", { class: "spinner" }),
    h("p", {}, "Loading the schedule…"),
  );
}

export function empty(heading: string, text: string, action?: Child) {
  return h("div", { class: "state" }, h("h2", {}, heading), h("p", {}, text), action);
}

export function failed(problem: Problem, retry?: () => void) {
  const heading = problem.error === "offline" ? "You are offline" : "That did not work";
  return h("div", { role: "alert" }, empty(heading, forPeople(problem), retry && button("Try again", retry)));
}
