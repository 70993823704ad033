// Asks for an API key.

import { key } from "./api.js";
import { field, form, h } from "./dom.js";

export function signIn(enter, refused) {
  const submit = (data) => {
    key.set(data.get("key").trim(), data.has("lasting"));
    enter();
  };
  // The pattern keeps out what no header can hold.
  const input = h("input", {
    name: "key",
    type: "password",
    required: true,
    pattern: "[ -~]+",
    autocomplete: "current-password",
  });
  return form(
    ".panel.sign-in",
    submit,
    h("h1", "Sign in"),
    h(
      "p",
      "This archive needs a key. Whoever runs it can make one for you with ",
      h("code", "outcrop keys create"),
      ".",
    ),
    field("Key", input),
    refused && h("p.problem", { role: "alert" }, "That key was refused. It may be mistyped or revoked."),
    h("label.check", h("input", { name: "lasting", type: "checkbox" }), "Stay signed in on this computer"),
    h("button.button.primary", "Sign in"),
  );
}
