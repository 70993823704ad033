// The label view: one figure at a time, and a key for each label.

import { list } from "../api.js";
import { whereFrom } from "../cards.js";
import { button, field, fill, form, h, hasDialog, isShortcut, segmented, select } from "../dom.js";
import { conditions, countBy, labelCounts } from "../fields.js";
import { icon } from "../icons.js";
import { framed, sharpening, thumbnail } from "../pictures.js";
import { changed, go, link } from "../route.js";
import { here } from "../session.js";
import { empty, load, loading, turns } from "../states.js";
import { counted, number, title } from "../words.js";
import { Queue } from "./queue.js";

const KEYS = "1234567890";
const AHEAD = 8;
const USUAL_SHARE = 0.9;
const NONE = "-";

export function labelView(root) {
  const [controls, desk] = [h(".controls"), h("div")];
  fill(root, h(".view-head", h("h1", "Label"), controls), desk);

  return (params, signal) =>
    load(desk, signal, async () => {
      const [versions, kinds, counts] = await Promise.all([
        list("Classification/ListClassifiers", here(), "classifiers", signal),
        countBy(["kind"], [], signal),
        labelCounts(signal),
      ]);
      const classifiers = [...Map.groupBy(versions, ({ name }) => name).values()].map(
        (own) => own.find(({ active }) => active) ?? own.at(-1),
      );
      const classifier = params.has("classifier")
        ? classifiers.find(({ name }) => name === params.get("classifier"))
        : classifiers.find(({ active }) => active);
      const wrong = Boolean(classifier) && params.get("show") === "wrong";
      const kind = params.get("kind") ?? (await usualKind(classifier, signal));
      const chooser = (label, name, options, value) =>
        field(
          label,
          select(options, value, (chosen) => go(changed({ [name]: chosen })), { "data-key": name }),
        );
      fill(
        controls,
        classifiers.length > 0 &&
          chooser(
            "Suggestions from",
            "classifier",
            [...classifiers.map(({ name }) => [name, name]), [NONE, "No classifier"]],
            classifier?.name ?? NONE,
          ),
        kinds.length > 0 &&
          chooser(
            "Kind",
            "kind",
            [[NONE, "All kinds"], ...kinds.map(([own, count]) => [own, `${title(own)} (${number(count)})`])],
            kind,
          ),
        classifier &&
          segmented(
            "Show",
            [
              ["", "Unlabelled"],
              ["wrong", "Probably wrong"],
            ],
            wrong ? "wrong" : "",
            (show) => go(changed({ show })),
          ),
      );
      if (!kinds.length)
        return empty(
          "label",
          "Nothing to label yet",
          "Add some documents first.",
          h("a.button", { href: link("documents") }, "Go to documents"),
        );
      const labels = classifier?.classes ?? counts.sort((a, b) => b[1] - a[1]).map(([label]) => label);
      const filter = conditions(kind === NONE ? [] : [["is.kind", kind]]);
      return labeller({ classifier, wrong, filter, signal }, [...labels]);
    });
}

/** A classifier of micrographs is least sure of maps, which nobody wants to label for it. */
async function usualKind(classifier, signal) {
  if (!classifier) return NONE;
  const kinds = await countBy(
    ["kind"],
    conditions(classifier.classes.slice(0, 1000).map((label) => ["is.label", label])),
    signal,
  );
  const all = kinds.reduce((sum, [, count]) => sum + count, 0);
  return kinds.find(([, count]) => count >= USUAL_SHARE * all)?.[0] ?? NONE;
}

async function labeller(source, labels) {
  const { signal, classifier, wrong } = source;
  const queue = new Queue({ ...source, onchange: draw });
  await queue.fetchMore();
  const [shown, choices, strip, tally] = [
    h(".label-figure"),
    h(".choices"),
    h("ol.strip", { "aria-hidden": true }),
    h("p.muted", { role: "status" }),
  ];
  const input = h("input", {
    placeholder: "Another label",
    "aria-label": "Another label",
    maxlength: 200,
    list: "all-labels",
    autocomplete: "off",
  });
  const known = h("datalist", { id: "all-labels" });
  const keyed = (key, text, action) => button(".button", [text, h("kbd", key)], () => act(action));
  const actions = {
    accept: () => queue.waiting[0]?.suggested.length && give(queue.waiting[0].suggested),
    skip: () => queue.waiting.length && queue.skip(),
    undo: () => queue.past.length && queue.undo(),
  };
  const [skip, undo] = [keyed("→", "Skip", actions.skip), keyed("←", "Undo", actions.undo)];
  const train = h(
    "a",
    { href: link("train", { name: classifier?.name }) },
    classifier ? "Train again with these labels" : "Train a classifier on these labels",
  );
  const side = h(
    ".panel.label-side",
    choices,
    form(".inline", typed, input, known, h("kbd", "N")),
    h(".actions", undo, skip),
    h(".tally", tally, train),
  );
  const element = h(".labeller", { tabindex: -1 }, h(".panel.label-main", shown, strip), side);
  const [nextTurn, thumbnails] = [turns(signal), new WeakMap()];
  let fetching;

  function give(given) {
    labels.push(...given.filter((label) => !labels.includes(label)));
    if (queue.waiting.length) queue.label(given);
  }

  function act(action) {
    if (action() !== 0) draw();
    element.focus({ preventScroll: true });
  }

  function typed() {
    const label = input.value.trim();
    input.value = "";
    if (label) act(() => give([label]));
  }

  function draw() {
    const [item, turn] = [queue.waiting[0], nextTurn()];
    const choice = (label, index) =>
      button(".choice", [h("span", label), KEYS[index] && h("kbd", KEYS[index])], () => act(() => give([label])), {
        disabled: !item,
      });
    fill(
      choices,
      item && suggestion(item, () => act(actions.accept)),
      labels.length > 0 && h("h2", "Your labels"),
      labels.slice(0, KEYS.length).map(choice),
    );
    fill(
      known,
      labels.map((value) => h("option", { value })),
    );
    for (const ahead of queue.waiting)
      if (!thumbnails.has(ahead)) thumbnails.set(ahead, h("li", thumbnail(ahead.figure.id, signal)));
    fill(
      strip,
      queue.waiting.slice(1, AHEAD + 1).map((ahead) => thumbnails.get(ahead)),
    );
    const last = queue.past.at(-1);
    tally.textContent = `${counted(queue.labelled, "figure")} labelled.${last ? ` Last: ${last.given?.join(", ") ?? "skipped"}.` : ""}`;
    [skip.disabled, input.disabled, undo.disabled, train.hidden] = [!item, !item, !last, !queue.labelled];
    if (item) {
      const { figure } = item;
      const text = h(
        ".label-text",
        figure.caption && h("p.caption", figure.caption),
        h("a", { href: changed({ figure: figure.id }) }, whereFrom(figure)),
      );
      fill(shown, framed(figure, sharpening(figure, turn)), text).dataset.id = figure.id;
    } else if (queue.exhausted) {
      fill(
        shown,
        empty(
          "check",
          "Nothing more to look at",
          wrong ? "The classifier contradicts no other label." : "Every figure here has a label, or was skipped.",
        ),
      );
    } else {
      load(
        shown,
        turn,
        () => (fetching ??= queue.fetchMore().finally(() => (fetching = null))).then(draw),
        loading("Choosing the next figures"),
      );
    }
  }

  function shortcut(event) {
    if (event.key === "Escape" && event.target === input) element.focus();
    if (!isShortcut(event) || hasDialog() || (event.key === "Enter" && event.target.matches("a, button"))) return;
    const label = labels[KEYS.indexOf(event.key)];
    const action =
      label === undefined
        ? { Enter: actions.accept, ArrowRight: actions.skip, ArrowLeft: actions.undo }[event.key]
        : () => give([label]);
    if (!action && event.key !== "n") return;
    event.preventDefault();
    if (!action) input.focus();
    else if (!event.repeat) act(action);
  }

  addEventListener("keydown", shortcut, { signal });
  draw();
  // From the bar of views, Enter would follow the link again.
  if (!document.activeElement.matches("select")) requestAnimationFrame(() => element.focus({ preventScroll: true }));
  return element;
}

function suggestion({ figure, suggested, reason }, accept) {
  return [
    h("h2", "Suggested"),
    button(
      ".choice.suggested",
      [icon("check"), h("span", suggested.join(", ") || "Nothing"), h("kbd", "Enter")],
      accept,
      { disabled: !suggested.length },
    ),
    h("p.muted.reason", reason),
    figure.labels.length > 0 &&
      h(
        "p.tags",
        "Labelled",
        figure.labels.map((label) => h("span.tag", label)),
      ),
  ];
}
