// Stacked columns. Each part links to its figures.

import { h } from "../dom.js";
import { counted, number, percent } from "../words.js";

const STEPS = 5;

export const total = (rows) => rows.reduce((sum, { count }) => sum + count, 0);

/** The least round number, at or above `count`, that divides into whole steps. */
function ceiling(count) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, count / STEPS)));
  return [1, 1.5, 2, 3, 4, 5, 6, 8, 10]
    .map((step) => STEPS * power * step)
    .find((top) => top >= count && top % STEPS === 0);
}

/** `rows` have a `column`, a `series` and a `count`. `shares` draws each column as shares of itself. */
export function stackedColumns(rows, { columns, series, shares, mostLabels, linkTo }) {
  const byColumn = Map.groupBy(rows, (row) => row.column);
  const top = shares ? null : ceiling(Math.max(...[...byColumn.values()].map(total)));
  const every = Math.ceil(columns.length / mostLabels);
  const bars = columns.map((column, index) => {
    const own = byColumn.get(column) ?? [];
    const bySeries = Map.groupBy(own, (row) => row.series);
    const parts = series
      .filter((one) => bySeries.has(one))
      .map((one) => {
        const count = total(bySeries.get(one));
        const text = `${one.name}, ${column || "not given"}: ${counted(count, "figure")}`;
        // The table below the chart holds the same links for the keyboard.
        return h("a", {
          href: linkTo(one, column),
          title: text,
          "aria-label": text,
          tabindex: -1,
          "--share": count / (top ?? total(own)),
          "--colour": one.colour,
        });
      });
    const named = !column || (index % every === 0 && (columns.at(-1) || index + every < columns.length || every === 1));
    return h("li", h(".stack-of-parts", parts), h("span.tick", named && (column || "None")));
  });
  const ticks = Array.from({ length: STEPS + 1 }, (_, step) => 1 - step / STEPS).map((share) =>
    h("li", h("span", top ? number(top * share) : percent(share))),
  );
  return h(".plot", h("ol.scale", { "aria-hidden": true }, ticks), h("ol.columns", bars));
}
