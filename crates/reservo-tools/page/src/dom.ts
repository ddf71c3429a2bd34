export type Child = Node | string | false | undefined | Child[];

type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => void)>;

/** Makes an element. A string is always text, so nothing that people typed can become markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, ...children);
}

export function fill<Parent extends Element>(parent: Parent, ...children: Child[]): Parent {
  const flat = (child: Child): (Node | string)[] => (Array.isArray(child) ? child.flatMap(flat) : child ? [child] : []);
  parent.replaceChildren(...flat(children));
  return parent;
}

export function button(label: Child, onclick: (event: MouseEvent) => void, attributes: Attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

export function field(label: string, control: HTMLElement, className = "") {
  return h("label", { class: `field ${className}` }, h("span", {}, label), control);
}

export function setOptions(select: HTMLSelectElement, options: [value: string, label: string][], chosen: string) {
  return fill(
    select,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/** Draws anew, and keeps the focus and the scroll position of whatever has the same `data-key` afterwards. */
export function redraw(root: Element, ...children: Child[]) {
  const keyed = () => [...root.querySelectorAll<HTMLElement>("[data-key]")];
  const focused = document.activeElement?.getAttribute("data-key");
  const scrolled = new Map(
    [...root.querySelectorAll(".scroller")].map((it) => [it.getAttribute("data-key"), [it.scrollLeft, it.scrollTop]]),
  );
  fill(root, ...children);
  for (const element of keyed()) {
    const [left, top] = scrolled.get(element.getAttribute("data-key")) ?? [];
    if (left !== undefined) element.scrollTo({ left, top });
    if (element.dataset.key === focused) element.focus({ preventScroll: true });
  }
}

let newsTimer: ReturnType<typeof setTimeout> | undefined;

/** Shows a line for a few seconds, and has screen readers say it. */
export function announce(text: string) {
  const news = document.getElementById("news");
  news?.replaceChildren(h("p", {}, text));
  clearTimeout(newsTimer);
  newsTimer = setTimeout(() => news?.replaceChildren(), 8000);
}
