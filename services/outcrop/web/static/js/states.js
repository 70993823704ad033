// What a part of the page shows while it is loading, empty or failing, and the small dialogs.

import { button, fill, form, h } from "./dom.js";
import { icon } from "./icons.js";
import { sentence } from "./words.js";

export function empty(picture, heading, text, ...actions) {
  return h(".state", h(".state-icon", icon(picture)), h("h2", heading), h("p", text), h(".actions", actions));
}

export function loading(text = "Loading") {
  return h(".state.loading", { role: "status" }, h(".spinner"), h("p", `${text}…`));
}

export function failure(error, retry) {
  const heading = error.code === "unavailable" ? "Outcrop is not answering" : "That did not work";
  const state = empty(
    "alert",
    heading,
    sentence(error.message),
    retry && button(".button", [icon("retry"), "Try again"], retry),
  );
  state.classList.add("failed");
  state.setAttribute("role", "alert");
  return state;
}

/** Fills `parent` with what `work` returns, with `meanwhile` until then, and with the error if it fails. */
export async function load(parent, signal, work, meanwhile = loading()) {
  if (meanwhile) fill(parent, meanwhile);
  parent.setAttribute("aria-busy", "true");
  let content;
  try {
    content = await work();
  } catch (error) {
    if (!signal.aborted && !error.code) reportError(error);
    content = failure(error, () => load(parent, signal, work, meanwhile));
  }
  if (signal.aborted) return;
  parent.removeAttribute("aria-busy");
  fill(parent, content);
}

/** Calling it abandons the work of the last call, and gives the signal for the next. */
export function turns(life) {
  let last;
  life?.addEventListener("abort", () => last?.abort());
  return () => {
    last?.abort();
    last = new AbortController();
    if (life?.aborted) last.abort();
    return last.signal;
  };
}

export function toast(text, { failed = false } = {}) {
  const note = h(
    failed ? ".toast.failed" : ".toast",
    { role: failed ? "alert" : "status" },
    icon(failed ? "alert" : "check"),
    text,
  );
  const parent = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  document.querySelector(".toast")?.remove();
  parent.append(note);
  setTimeout(() => note.remove(), failed ? 10_000 : 3000);
}

/** Does something that a person asked for, and tells them if it fails. Resolves to whether it worked. */
export async function attempt(work) {
  try {
    await work();
    return true;
  } catch (error) {
    if (error.name !== "AbortError") toast(sentence(error.message), { failed: true });
    return false;
  }
}

/** A question in a dialog, which stays open until `onconfirm` has worked. It is given the form's data. */
export function ask(heading, body, verb, onconfirm, { danger = false } = {}) {
  const confirm = async (data) => (await attempt(() => onconfirm(data))) && dialog.close();
  const actions = h(
    ".actions",
    button(".button", "Cancel", () => dialog.close()),
    h(`button.button.${danger ? "danger" : "primary"}`, verb),
  );
  const dialog = h(
    "dialog.question",
    { "aria-label": heading, onclose: () => dialog.remove() },
    form("", confirm, h("h2", heading), body, actions),
  );
  document.body.append(dialog);
  dialog.showModal();
}

export function copyLink() {
  // The clipboard is offered only to pages on HTTPS or on this machine.
  if (navigator.clipboard) attempt(() => navigator.clipboard.writeText(location.href).then(() => toast("Link copied")));
  else toast("Copy the link from the address bar");
}

export function progressBar(label, value) {
  return h("progress", { "aria-label": label, max: 1, value });
}
