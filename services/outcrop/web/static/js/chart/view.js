// The chart view: how many figures of each class there are, by year and by organisation.

import { field, fill, h, segmented, select } from "../dom.js";
import { countBy, fieldTitle, metadataFields, valueTitle } from "../fields.js";
import { changed, go, link } from "../route.js";
import { status } from "../session.js";
import { empty, load } from "../states.js";
import { counted, number } from "../words.js";
import { stackedColumns, total } from "./bars.js";

const COLOURS = 9;
const MOST = { rows: 20_000, columns: 150, panels: 12, tableRows: 2000 };
const NONE = "-";

export function chartView(root) {
  const [controls, body] = [h(".controls"), h(".stack")];
  fill(root, h(".view-head", h("h1", "Chart"), controls), body);

  async function content(params, signal) {
    const [collection, fields] = await Promise.all([status(signal), metadataFields(signal)]);
    if (!collection.figures)
      return empty(
        "chart",
        "Nothing to count yet",
        "Once there are figures, this shows their classes by year and by organisation.",
        h("a.button", { href: link("documents") }, "Go to documents"),
      );
    const classes = [
      "kind",
      "subkind",
      "label",
      ...Object.keys(collection.activeClassifiers).map((name) => `predicted.${name}`),
    ];
    const chosen = (name, usual) => (params.has(name) ? fields.find((own) => own.name === params.get(name)) : usual);
    const across = chosen(
      "across",
      fields.find(({ name }) => /^(year|ano)$/i.test(name)) ?? fields.find(({ type }) => type === "time"),
    );
    const split = chosen(
      "split",
      fields.find(({ name }) => /organi[sz]a|company|operator|institution|owner|publisher/i.test(name)),
    );
    const [by, shares] = [params.get("by") ?? "kind", params.has("shares")];
    const names = [[NONE, "Nothing"], ...fields.map(({ name }) => [name, fieldTitle(name)])];
    const chooser = (label, name, options, value) =>
      field(
        label,
        select(options, value, (own) => go(changed({ [name]: own })), { "data-key": name }),
      );
    fill(
      controls,
      chooser(
        "Classes",
        "by",
        classes.map((name) => [name, fieldTitle(name)]),
        by,
      ),
      fields.length > 0 && [
        chooser("Across", "across", names, across?.name ?? NONE),
        chooser("A panel for each", "split", names, split?.name ?? NONE),
      ],
      across &&
        segmented(
          "Scale",
          [
            ["", "Counts"],
            ["1", "Shares"],
          ],
          shares ? "1" : "",
          (own) => go(changed({ shares: own })),
        ),
    );

    const used = [across, split].filter(Boolean);
    const found = await countBy(
      [by, ...used.map(({ name, type }) => (type === "time" ? `${name}:year` : name))],
      [],
      signal,
      MOST.rows,
    );
    const rows = found
      .filter(([value]) => value)
      .map((row) => ({
        value: row[0],
        column: across ? row[1] : "",
        panel: split ? row.at(-2) : "",
        count: row.at(-1),
      }));
    if (!rows.length)
      return empty("label", `No figure has a ${fieldTitle(by).toLowerCase()} yet`, "Choose other classes above.");
    if (found.length >= MOST.rows || new Set(rows.map(({ column }) => column)).size > MOST.columns) {
      return empty("chart", "Too many values to draw", "Choose fields that have fewer, such as a year.");
    }
    return charts(rows, { by, across: across?.name, split: split?.name, shares });
  }

  return (params, signal) =>
    load(body, signal, () => content(params, signal), body.querySelector(".panel") ? null : undefined);
}

const largestFirst = (rows, key) => [...Map.groupBy(rows, key)].sort((a, b) => total(b[1]) - total(a[1]));

/** The commonest classes get a colour each, and the rest share one. Each row is given its series. */
function seriesOf(rows, by) {
  const classes = largestFirst(rows, ({ value }) => value);
  const groups =
    classes.length > COLOURS
      ? [...classes.slice(0, COLOURS - 1).map((one) => [one]), classes.slice(COLOURS - 1)]
      : classes.map((one) => [one]);
  return groups.map((group, index) => {
    const [values, own] = [group.map(([value]) => value), group.flatMap(([, some]) => some)];
    const name = values.length > 1 ? `${number(values.length)} others` : valueTitle(by, values[0]);
    const series = { name, values, count: total(own), colour: `var(--series-${values.length > 1 ? "rest" : index})` };
    for (const row of own) row.series = series;
    return series;
  });
}

/** Years without figures keep their place. Figures that lack the field come last. */
function columnsOf(rows) {
  const present = new Set(rows.map(({ column }) => column));
  const values = [...present].filter(Boolean).sort(new Intl.Collator("en", { numeric: true }).compare);
  const span = values.at(-1) - values[0] + 1;
  const years = values.every((value) => /^[12]\d{3}$/.test(value)) && span <= MOST.columns;
  return [
    ...(years ? Array.from({ length: span }, (_, index) => String(Number(values[0]) + index)) : values),
    ...(present.has("") ? [""] : []),
  ];
}

function charts(rows, { by, across, split, shares }) {
  const [series, columns] = [seriesOf(rows, by), columnsOf(rows)];
  const address = (values, column, panel) =>
    link("search", { [`is.${by}`]: values, [`is.${across}`]: column, [`is.${split}`]: panel });
  const panels = split ? largestFirst(rows, ({ panel }) => panel) : [];
  const drawn = panels.slice(0, MOST.panels);
  const narrow = matchMedia("(max-width: 760px)").matches;

  function plot(own, mostLabels, panel) {
    if (!across)
      return legend(
        series
          .map((one) => ({ ...one, count: total(own.filter((row) => row.series === one)) }))
          .filter(({ count }) => count),
        panel,
        ".bars",
      );
    // No filter finds the figures that lack a field, so those parts are not links.
    const linkTo = (one, column) => (column && panel !== "" ? address(one.values, column, panel) : null);
    return stackedColumns(own, { columns, series, shares, mostLabels, linkTo });
  }

  function legend(own, panel, style = "") {
    const most = Math.max(...own.map(({ count }) => count));
    const entry = (one) =>
      h(
        "a",
        {
          href: panel === "" ? null : address(one.values, null, panel),
          "--colour": one.colour,
          "--share": one.count / most,
        },
        h("i"),
        h("span", one.name),
        h("span.count", number(one.count)),
      );
    return h(
      `ul.legend${style}`,
      own.map((one) => h("li", entry(one))),
    );
  }

  const heading = `${fieldTitle(by)}${across ? ` by ${fieldTitle(across).toLowerCase()}` : ""}`;
  const hint =
    !across &&
    h(
      "p.muted",
      "Give documents a year and an organisation to see the classes over time. ",
      h("a", { href: link("documents") }, "Go to documents"),
    );
  const panel = ([name, own]) =>
    h(
      "section.panel",
      h(
        ".panel-head",
        h("h3", name || `No ${fieldTitle(split).toLowerCase()}`),
        h("span.muted", counted(total(own), "figure")),
      ),
      plot(own, 5, name),
    );
  return [
    h(
      "section.panel.overall",
      h("h2", heading),
      hint,
      h(".plot-and-legend", plot(rows, narrow ? 5 : 14), across && legend(series)),
    ),
    split && [
      h(
        "h2",
        `By ${fieldTitle(split).toLowerCase()}`,
        h(
          "span.muted",
          panels.length > drawn.length && `The ${MOST.panels} largest of ${number(panels.length)}. `,
          !shares && "Each has its own scale.",
        ),
      ),
      h(".panels", drawn.map(panel)),
    ],
    table(rows, { by, across, split }, address),
  ];
}

function table(rows, { by, across, split }, address) {
  const head = h(
    "tr",
    [by, across, split].filter(Boolean).map((name) => h("th", { scope: "col" }, fieldTitle(name))),
    h("th", { scope: "col" }, "Figures"),
  );
  const line = ({ value, column, panel, count }) => {
    const href = (across && !column) || (split && !panel) ? null : address([value], column, panel);
    return h(
      "tr",
      h("td", valueTitle(by, value)),
      across && h("td", column),
      split && h("td", panel),
      h("td", h("a", { href }, number(count))),
    );
  };
  const cut =
    rows.length > MOST.tableRows &&
    h("p.muted", `The first ${number(MOST.tableRows)} of ${counted(rows.length, "row")}.`);
  return h(
    "details.panel.numbers",
    h("summary", "The numbers as a table"),
    h("table", h("thead", head), h("tbody", rows.slice(0, MOST.tableRows).map(line))),
    cut,
  );
}
