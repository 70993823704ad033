// A classifier's confusion matrix, and the figures behind its wrong cells.

import { call } from "../api.js";
import { card, grid, placeholders } from "../cards.js";
import { button, fill, h } from "../dom.js";
import { changed, go, route } from "../route.js";
import { here } from "../session.js";
import { empty, load, turns } from "../states.js";
import { counted, number, percent } from "../words.js";

const MOST_CLASSES = 40;
const MOST_BESIDE = 6; // with more, the mistakes go below the matrix
const MOST_PAIRS = 30;
const MOST_MISTAKES = 100;

export const score = (scores, name) => scores.find((own) => own.name === name);

/** Returns its element, and the function that shows the cell which an address names. */
export function confusion({ name, version, evaluation: { classes } }, life) {
  const [table, heading, mistakes, nextTurn] = [h(".matrix-scroll"), h(".panel-head"), h("div"), turns(life)];
  const pick = (label, taken) => go(changed({ label, taken }), { replace: true });

  function show() {
    const [label, taken, signal] = [route.params.get("label"), route.params.get("taken"), nextTurn()];
    const cell = (selector, content, row, column, attributes) => {
      const pressed = row.label === label && column.label === taken;
      const text = `${row.label} taken for ${column.label}: ${counted(row.confusion[classes.indexOf(column)], "figure")}`;
      const own = { "aria-label": text, title: text, "aria-pressed": pressed, "data-key": text };
      return button(selector, content, () => (pressed ? pick() : pick(row.label, column.label)), {
        ...own,
        ...attributes,
      });
    };
    fill(table, (classes.length > MOST_CLASSES ? worstPairs : matrix)(classes, cell));
    fill(
      heading,
      h("h2", label ? `${label}, taken for ${taken}` : "The most confident mistakes"),
      label && button(".button.quiet", "Show all", () => pick()),
    );
    if (label) heading.scrollIntoView({ block: "nearest" });
    const work = async () => {
      const found = await call(
        "Classification/ListMistakes",
        here({ name, version, label, takenFor: taken, pageSize: MOST_MISTAKES }),
        signal,
      );
      const note = (own) => [
        "Taken for ",
        h("strong", own.prediction.label),
        `, ${percent(own.prediction.confidence)} sure`,
      ];
      const cards = found.mistakes.map((own) => card(own.figure, signal, { note: note(own) }));
      return cards.length
        ? grid(cards, "Mistakes")
        : empty("check", "No mistakes to show", "Every figure that is left here was classed rightly.");
    };
    load(mistakes, signal, work, mistakes.querySelector(".card") ? null : placeholders(4));
  }

  const help = h(
    "p.muted",
    "Each row is a label that people gave, and each column what the classifier said. Choose a mistake to see its figures.",
  );
  const sections = [
    h("section.panel", h("h2", "Confusion matrix"), help, table),
    h("section.mistakes", heading, mistakes),
  ];
  return { element: h(classes.length > MOST_BESIDE ? ".stack" : ".stack.beside", sections), show };
}

function matrix(classes, cell) {
  const rows = classes.map((row) => {
    const total = row.confusion.reduce((sum, count) => sum + Number(count), 0);
    const cells = classes.map((column, index) => {
      const count = Number(row.confusion[index]);
      const shade = { "--share": count / (total || 1) };
      if (!count) return h("td", h("span.cell.none", "0"));
      return h(
        "td",
        row === column
          ? h("span.cell.right", shade, number(count))
          : cell(".cell.wrong", number(count), row, column, shade),
      );
    });
    const scores = ["recall", "precision"].map((name) => h("td.score", percent(score(row.scores, name).value)));
    return h("tr", h("th", { scope: "row", title: row.label }, row.label), cells, scores);
  });
  const columns = classes.map(({ label }) => h("th", { scope: "col", title: label }, h("span", label)));
  const upright = classes.length * Math.max(...classes.map(({ label }) => label.length)) > 36;
  const head = h(
    "tr",
    h("td"),
    columns,
    ["Recall", "Precision"].map((name) => h("th.score", { scope: "col" }, name)),
  );
  return h(upright ? "table.matrix.upright" : "table.matrix", h("thead", head), h("tbody", rows));
}

function worstPairs(classes, cell) {
  const pairs = classes.flatMap((row) =>
    classes
      .map((column, index) => [row, column, Number(row.confusion[index])])
      .filter(([, column, count]) => count && row !== column),
  );
  const worst = pairs.sort((a, b) => b[2] - a[2]).slice(0, MOST_PAIRS);
  const buttons = worst.map(([row, column, count]) =>
    cell(".button", `${row.label} → ${column.label}: ${number(count)}`, row, column),
  );
  return [
    h("p", `With ${number(classes.length)} classes, only the commonest mistakes are listed.`),
    h(".actions", buttons),
  ];
}
