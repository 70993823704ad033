// What is known of a figure, and its labels.

import { call } from "../api.js";
import { marked, queryWords } from "../cards.js";
import { download } from "../documents/actions.js";
import { button, fill, form, h } from "../dom.js";
import { labelCounts } from "../fields.js";
import { icon } from "../icons.js";
import { link, route } from "../route.js";
import { searchFor } from "../search/query.js";
import { here, session } from "../session.js";
import { attempt, copyLink } from "../states.js";
import { fileName, kindOf, number, percent, title, valueText } from "../words.js";

export function details(figure, signal) {
  const words = queryWords(route.params.get("q") ?? "");
  const facts = [
    [
      "Document",
      h(
        "a",
        { href: link("search", { "is.document": figure.documentId }), title: figure.source },
        fileName(figure.source),
      ),
    ],
    figure.page && ["Page", String(figure.page)],
    ["Kind", [kindOf(figure), h("span.muted", ` ${percent(figure.kindConfidence)}`)]],
    ...Object.entries(figure.predictions).map(([name, { label, otherLabels, confidence }]) => [
      title(name),
      [[label, ...otherLabels].join(", "), h("span.muted", ` ${percent(confidence)}, predicted`)],
    ]),
    ...Object.keys(figure.metadata)
      .sort()
      .map((name) => [title(name), valueText(figure.metadata[name])]),
    ["Size", `${number(figure.width)} × ${number(figure.height)} pixels`],
  ];
  return [
    figure.caption ? h("p.full-caption", marked(figure.caption, words)) : h("p.muted", "It has no caption."),
    h(
      ".actions",
      h("a.button.primary", { href: searchFor({ like: figure.id }) }, icon("similar"), "Find similar"),
      button(".button", [icon("download"), "Document"], () => download(figure.documentId, figure.source), {
        "aria-label": "Download the document",
      }),
      button(".button", icon("link"), copyLink, { "aria-label": "Copy link", title: "Copy link" }),
    ),
    h(
      "dl.facts",
      facts.filter(Boolean).map(([name, value]) => [h("dt", name), h("dd", value)]),
    ),
    (session.mayWrite || figure.labels.length > 0) && h("section", h("h3", "Labels"), labelEditor(figure, signal)),
    figure.text && h("details.inner-text", h("summary", "Text in the picture"), h("p", marked(figure.text, words))),
  ];
}

function labelEditor(figure, signal) {
  const [chips, known] = [h("ul.chips"), h("datalist", { id: "known-labels" })];
  const input = h("input", {
    placeholder: "Add a label",
    "aria-label": "Add a label",
    maxlength: 200,
    list: known.id,
    autocomplete: "off",
  });
  let saving = Promise.resolve();
  // One at a time, so that each change starts from the last one's labels.
  const change = (edit) => (saving = saving.then(() => attempt(() => save([...new Set(edit(figure.labels))]))));
  async function save(labels) {
    await call("Figure/SetLabels", here({ figures: [{ figureId: figure.id, labels }] }));
    figure.labels = labels;
    dispatchEvent(new CustomEvent("labelled", { detail: figure }));
    draw();
  }
  function remove(label) {
    change((labels) => labels.filter((other) => other !== label));
    input.focus();
  }
  function draw() {
    const remover = (label) =>
      session.mayWrite &&
      button(".icon-button", icon("close"), () => remove(label), { "aria-label": `Remove ${label}` });
    fill(
      chips,
      figure.labels.map((label) => h("li.chip", h("span", label), remover(label))),
    );
  }
  function add() {
    const label = input.value.trim();
    input.value = "";
    if (label) change((labels) => [...labels, label]);
  }
  input.addEventListener(
    "focus",
    () =>
      attempt(async () =>
        fill(
          known,
          (await labelCounts(signal)).map(([value]) => h("option", { value })),
        ),
      ),
    { once: true },
  );
  draw();
  return [chips, session.mayWrite && form(".inline", add, input, known, h("button.button", "Add"))];
}
