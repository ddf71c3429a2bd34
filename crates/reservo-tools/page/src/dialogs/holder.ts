// For staff: whom a booking is for.

import { field, fill, h, setOptions } from "../dom.ts";
import { call } from "../links/link.ts";
import type { Site } from "../site.ts";
import type { Member } from "../types.ts";

export function holderFields(site: Site, onchange: () => void, member?: string) {
  const kinds: [string, string][] = [
    ["member", "A member"],
    ["guest", "A guest"],
  ];
  if (site.venue.you) kinds.unshift(["me", "Me"]);
  const kind = setOptions(h("select"), kinds, member ? "member" : site.venue.you ? "me" : "guest");
  const suggestions = h("datalist", { id: "members" });
  const name = h("input", { value: member, maxlength: 200, autocomplete: "off", onchange, oninput: suggest });
  const nameField = field("Name or email", name);

  async function suggest() {
    if (kind.value !== "member") return;
    const found = await call<{ members: Member[] }>(site.link, "list_members", { query: name.value, limit: 8 }).catch(
      () => undefined,
    );
    fill(
      suggestions,
      found?.members.map(({ email, name }) => h("option", { value: email }, name)),
    );
  }
  function arrange() {
    nameField.hidden = kind.value === "me";
    name.setAttribute("list", kind.value === "member" ? suggestions.id : "");
  }
  kind.addEventListener("change", () => [arrange(), onchange()]);
  arrange();

  return {
    element: site.isStaff && h("div", { class: "fields" }, field("For", kind), nameField, suggestions),
    /** `undefined` until the name that is needed has been given. */
    value() {
      if (!site.isStaff || kind.value === "me") return {};
      const isNeeded = kind.value === "member" || site.venue.you !== undefined;
      return isNeeded && !name.value.trim() ? undefined : { [kind.value]: name.value };
    },
  };
}
