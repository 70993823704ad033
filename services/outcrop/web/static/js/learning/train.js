// The classifiers view: each version's scores, and where it goes wrong.

import { call, list } from "../api.js";
import { button, fill, h, select } from "../dom.js";
import { labelCounts } from "../fields.js";
import { icon } from "../icons.js";
import { go, link, reload } from "../route.js";
import { here, session } from "../session.js";
import { attempt, empty, load, turns } from "../states.js";
import { counted, day, number, percent, sentence } from "../words.js";
import { confusion, score } from "./matrix.js";
import { askToTrain, isTraining, jobPanel } from "./training.js";

export function trainView(root, life) {
  const [controls, body, nextTurn] = [h(".controls"), h(".stack"), turns(life)];
  fill(root, h(".view-head", h("h1", "Classifiers"), controls), body);
  let shown, cell, showCell;

  async function content(params, signal) {
    const [versions, jobs] = await Promise.all([
      list("Classification/ListClassifiers", here(), "classifiers", signal),
      list("Job/ListJobs", here(), "jobs", signal),
    ]);
    const names = [...new Set(versions.map(({ name }) => name))];
    const name = params.get("name") ?? names[0];
    const running = new Set([params.get("job"), ...jobs.filter(isTraining).map(({ id }) => id)].filter(Boolean));
    const panels = [...running].map((id) => jobPanel(id, signal));
    const create = (selector) =>
      session.mayWrite && button(selector, "New classifier", () => askToTrain(null, names, signal));
    const chooser = select(
      names.map((own) => [own, own]),
      name,
      (own) => go(link("train", { name: own })),
      { "aria-label": "Classifier", "data-key": "name" },
    );
    fill(controls, names.length > 1 && chooser, (names.length > 0 || running.size > 0) && create(".button"));
    if (!names.includes(name) && running.size) return panels;
    if (!names.length) return nothing(await labelCounts(signal), create(".button.primary"));
    const { classifier } = await call(
      "Classification/GetClassifier",
      here({ name, version: params.get("version") }),
      signal,
    );
    const matrix = classifier.evaluation && confusion(classifier, signal);
    (showCell = matrix?.show)?.();
    return [
      panels,
      overview(
        classifier,
        versions.filter((own) => own.name === name),
        signal,
      ),
      matrix?.element,
    ];
  }

  return (params) => {
    // Choosing a cell leaves the rest of the view as it is.
    const [subject, chosen] = [
      ["name", "version", "job"],
      ["label", "taken"],
    ].map((names) => JSON.stringify(names.map((name) => params.get(name))));
    const onlyCell = subject === shown && chosen !== cell && showCell;
    [shown, cell] = [subject, chosen];
    if (onlyCell) return showCell();
    const signal = nextTurn();
    showCell = null;
    load(body, signal, () => content(params, signal));
  };
}

function nothing(labels, create) {
  if (!session.mayWrite)
    return empty("matrix", "No classifiers yet", "Someone whose key may write can train one from labelled figures.");
  if (labels.length >= 2)
    return empty(
      "matrix",
      "No classifiers yet",
      `There are ${counted(labels.length, "label")} to learn from. A classifier then labels every other figure.`,
      create,
    );
  const start = h("a.button.primary", { href: link("label") }, icon("label"), "Label figures");
  return empty(
    "matrix",
    "No classifiers yet",
    "A classifier learns your own classes, such as lithologies. It needs a few figures for each of at least two labels.",
    start,
  );
}

function overview(classifier, versions, signal) {
  const { name, version, active, evaluation, notes, problem } = classifier;
  const choices = versions.toReversed().map((own) => [own.version, `Version ${own.version}, ${day(own.createTime)}`]);
  const activate = () => attempt(() => call("Classification/ActivateClassifier", here({ name, version })).then(reload));
  const measure = (label, value, note) => h("div", h("dt", label), h("dd", value, note && h("small", note)));
  const scored = (label, own) =>
    measure(label, percent(own.value), own.spread !== undefined && ` ± ${Math.round(100 * own.spread)}`);
  return h(
    "section.panel",
    h(
      ".panel-head",
      h("h2.classifier-name", name, active && h("span.badge.active", "In use")),
      select(choices, version, (own) => go(link("train", { name, version: own })), { "aria-label": "Version" }),
      session.mayWrite && [
        !active && button(".button", "Use this version", activate),
        h("a.button", { href: link("label", { classifier: name }) }, icon("label"), "Label more"),
        button(".button.primary", [icon("retry"), "Train again"], () => askToTrain(classifier, [], signal)),
      ],
    ),
    h(
      "dl.measures.large",
      evaluation && [
        scored("Accuracy", score(evaluation.scores, "accuracy")),
        scored("Macro F1", score(evaluation.scores, "macro_f1")),
      ],
      measure("Classes", number(classifier.classes.length)),
      Number(classifier.examples) > 0 && measure("Labelled figures", number(classifier.examples)),
    ),
    evaluation && h("p.muted", `Scored on figures that it had not seen: ${evaluation.method}.`),
    problem && h("p.problem", problem),
    notes.map((note) => h("p.caution", icon("alert"), sentence(note))),
  );
}
