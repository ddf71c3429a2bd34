// A view that keeps itself up to date, and holds on to what it last had while Reservo is out of reach.

import { button, type Child, h, redraw } from "../dom.ts";
import { problemOf } from "../links/link.ts";
import type { Site } from "../site.ts";
import type { Problem } from "../types.ts";
import { failed, loading } from "./states.ts";

const REFRESH_MS = 30_000;

let stopShowing = () => {};

export abstract class View<Data> {
  protected readonly root: Element;
  protected readonly site: Site;
  protected data: Data | undefined;
  #problem: Problem | undefined;
  #lastAsked = 0;
  #isShown = true;

  constructor(root: Element, site: Site) {
    this.root = root;
    this.site = site;
  }

  protected abstract load(): Promise<Data>;
  protected abstract body(data: Data): Child;
  /** What stands above the body, whether or not there is data. */
  protected abstract top(): Child;

  start() {
    stopShowing();
    const refresh = () => document.hidden || this.refresh();
    const [timer, listeners] = [setInterval(refresh, REFRESH_MS), new AbortController()];
    for (const event of ["online", "visibilitychange"]) addEventListener(event, refresh, { signal: listeners.signal });
    stopShowing = () => {
      this.#isShown = false;
      clearInterval(timer);
      listeners.abort();
    };
    this.site.onchange = () => this.refresh();
    this.draw();
    if (!this.data) this.refresh();
  }

  protected async refresh() {
    const asked = ++this.#lastAsked;
    const outcome = await this.load().then(
      (data) => ({ data, problem: undefined }),
      (failure) => ({ data: this.data, problem: problemOf(failure) }),
    );
    if (asked !== this.#lastAsked) return;
    if (outcome.problem?.error === "unauthorized") return this.site.link.signOut?.();
    const isSame = !outcome.problem && !this.#problem && this.isSame(outcome.data);
    [this.data, this.#problem] = [outcome.data, outcome.problem];
    // Drawing anew would close a date picker or a list that is open.
    if (!(isSame && document.activeElement?.matches(".toolbar input, .toolbar select"))) this.draw();
  }

  private isSame(data: Data | undefined) {
    return JSON.stringify(data) === JSON.stringify(this.data);
  }

  /** For when what it has is no longer what is wanted. */
  protected reload() {
    [this.data, this.#problem] = [undefined, undefined];
    this.draw();
    this.refresh();
  }

  protected draw() {
    if (!this.#isShown) return;
    const [data, problem, retry] = [this.data, this.#problem, () => this.refresh()];
    const stale = h(
      "p",
      { class: "notice stale", role: "alert" },
      "Reservo cannot be reached, so this may be out of date.",
      button("Try again", retry),
    );
    const content = data ? [problem && stale, this.body(data)] : problem ? failed(problem, retry) : loading();
    redraw(this.root, this.header(), h("main", {}, this.top(), content));
  }

  protected actions(): Child {
    return undefined;
  }

  private header() {
    const { venue, link } = this.site;
    const who = venue.you?.name ?? venue.you?.email;
    const signOut = link.signOut && [
      h("span", { class: "who" }, who),
      button("Sign out", () => link.signOut?.(), { class: "plain", "data-key": "out" }),
    ];
    return link.signOut && h("header", {}, h("h1", {}, venue.venue), this.actions(), signOut);
  }
}
