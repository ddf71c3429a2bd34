import { field, fill, h } from "../dom.ts";

export function signInView(root: Element, signIn: (token: string) => void, problem?: string) {
  const token = h("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
    placeholder: "rsv_…",
  });
  const onsubmit = (event: Event) => {
    event.preventDefault();
    signIn(token.value.trim().replace(/^.*#token=/, ""));
  };
  const form = h(
    "form",
    { class: "card", onsubmit },
    h("h1", {}, "Sign in to Reservo"),
    h("p", { class: "quiet" }, "Open your invitation link, or paste your token. The venue's staff can give you one."),
    field("Token", token),
    problem && h("p", { class: "notice problem", role: "alert" }, problem),
    h("button", { class: "primary", type: "submit" }, "Sign in"),
  );
  fill(root, h("main", { class: "sign-in" }, form));
  token.focus();
}
