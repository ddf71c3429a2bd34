import { addDays, dayName } from "../clock.ts";
import { button, h, setOptions } from "../dom.ts";
import type { Site } from "../site.ts";

export interface Selection {
  day: string;
  /** The room whose week is shown. Without one, the day of all rooms is. */
  weekOf: string | undefined;
  attendees: number | undefined;
  amenities: string[];
}

type Select = (change: Partial<Selection>) => void;

export function toolbar(site: Site, selection: Selection, select: Select) {
  const { day, weekOf } = selection;
  const [step, unit] = weekOf ? [7, "week"] : [1, "day"];
  const go = (label: string, name: string, to: () => string) =>
    button(label, () => select({ day: to() }), { "aria-label": name, "data-key": name });
  const mode = (label: string, room: string | undefined, isOn: boolean) =>
    button(label, () => isOn || select({ weekOf: room }), { "aria-pressed": String(isOn), "data-key": label });
  const title = weekOf ? `${dayName(day, "short")} – ${dayName(addDays(day, 6), "short")}` : dayName(day, "long");
  return h(
    "div",
    { class: "toolbar" },
    h(
      "div",
      { class: "title" },
      h("h2", {}, title),
      h("span", { class: "quiet" }, `Times in ${site.venue.timezone.replaceAll("_", " ")}`),
    ),
    h(
      "div",
      { class: "controls" },
      h(
        "div",
        { class: "joined" },
        go("‹", `Previous ${unit}`, () => addDays(day, -step)),
        go("Today", "Today", () => site.clock.day(site.clock.now())),
        go("›", `Next ${unit}`, () => addDays(day, step)),
      ),
      datePicker(day, select),
      h("div", { class: "joined" }, mode("Day", undefined, !weekOf), mode("Week", site.venue.rooms[0]?.id, !!weekOf)),
    ),
    h("div", { class: "filters" }, weekOf ? roomPicker(site, weekOf, select) : filters(site, selection, select)),
  );
}

/** A picked date counts at once, and a typed one when it is finished. */
function datePicker(day: string, select: Select) {
  let isTyping = false;
  const commit = () => input.value >= "1980" && input.value !== day && select({ day: input.value });
  const input = h("input", {
    type: "date",
    value: day,
    max: "2999-12-31",
    "aria-label": "Date",
    "data-key": "date",
    onpointerdown: () => {
      isTyping = false;
    },
    onkeydown: ({ key }: KeyboardEvent) => {
      isTyping = true;
      if (key === "Enter") commit();
    },
    onchange: () => isTyping || commit(),
    onblur: () => isTyping && setTimeout(() => input.isConnected && commit()),
  });
  return input;
}

function roomPicker(site: Site, room: string, select: Select) {
  const list = h("select", { "data-key": "room", onchange: () => select({ weekOf: list.value }) });
  return h(
    "label",
    {},
    "Room",
    setOptions(
      list,
      site.venue.rooms.map(({ id, name }) => [id, name]),
      room,
    ),
  );
}

function filters(site: Site, { attendees, amenities }: Selection, select: Select) {
  const onchange = () =>
    setTimeout(() => select({ attendees: Math.max(0, Math.round(Number(people.value))) || undefined }));
  const people = h("input", {
    type: "number",
    min: 1,
    value: attendees,
    placeholder: "Any",
    "data-key": "people",
    onchange,
  });
  const wanted = amenities.map((name) => name.toLowerCase());
  const chip = (name: string) => {
    const isOn = wanted.includes(name);
    const toggle = () => select({ amenities: isOn ? wanted.filter((other) => other !== name) : [...wanted, name] });
    return button(name, toggle, { class: "chip", "aria-pressed": String(isOn), "data-key": `has ${name}` });
  };
  const all = new Set([
    ...site.venue.rooms.flatMap((room) => room.amenities.map((name) => name.toLowerCase())),
    ...wanted,
  ]);
  return [h("label", {}, "People", people), [...all].sort().map(chip)];
}
