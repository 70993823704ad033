// The panel that shows how this tab's uploads are going.

import { arrange, button, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { link } from "../route.js";
import { session } from "../session.js";
import { progressBar } from "../states.js";
import { counted, number, percent, sentence, size } from "../words.js";
import { dismiss, enqueue, isUnderWay, uploadEvents, uploads } from "./uploads.js";

const MOST_ROWS = 50;
const needsLook = ({ state }) => state === "failed" || state === "taken";

export function uploadPanel(life) {
  const [heading, bar, rows, rest] = [
    h("h2", { role: "status" }),
    progressBar("All uploads", 0),
    h("ul.upload-rows"),
    h("p.muted"),
  ];
  const isOurs = (item) => item.collection === session.collection;
  const isUnsent = ({ state }) => state === "queued" || state === "sending";
  const stop = button(".button.quiet", "Stop sending", () => dismiss((item) => isOurs(item) && isUnsent(item)));
  const clear = button(".button.quiet", "Clear", () => dismiss((item) => isOurs(item) && !isUnderWay(item)));
  const panel = h(
    "section.panel.uploads",
    { "aria-label": "Uploads" },
    h(".panel-head", heading, stop, clear),
    bar,
    rows,
    rest,
  );
  const drawn = new WeakMap();
  let frame;

  function draw() {
    frame = null;
    const ours = uploads.filter(isOurs);
    const [underWay, looks] = [ours.filter(isUnderWay), ours.filter(needsLook)];
    const added = `${number(ours.length - underWay.length - looks.length)} of ${counted(ours.length, "file")} added`;
    const text = looks.length ? `${added}, ${counted(looks.length, "needs", "need")} a look` : added;
    if (heading.textContent !== text) heading.textContent = text;
    bar.value = ours.reduce((sum, item) => sum + (isUnderWay(item) ? item.sent / 2 : 1), 0) / (ours.length || 1);
    [panel.hidden, bar.hidden, stop.hidden, clear.hidden] = [
      !ours.length,
      !underWay.length,
      !ours.some(isUnsent),
      underWay.length === ours.length,
    ];
    const shown = ours.length > MOST_ROWS ? [...new Set([...looks, ...underWay, ...ours])].slice(0, MOST_ROWS) : ours;
    arrange(rows, shown.map(rowOf));
    rest.textContent = ours.length > shown.length ? `And ${number(ours.length - shown.length)} more.` : "";
  }

  function rowOf(item) {
    const look = `${item.state} ${percent(item.sent)}`;
    if (drawn.get(item)?.look !== look)
      drawn.set(item, { look, row: fill(drawn.get(item)?.row ?? h("li"), row(item)) });
    return drawn.get(item).row;
  }

  uploadEvents.addEventListener("change", () => (frame ??= requestAnimationFrame(draw)), { signal: life });
  draw();
  return panel;
}

function row(item) {
  const again = (text, clash) => button(".button.small", text, () => enqueue(item, clash));
  const figures = () =>
    h("a", { href: link("search", { "is.document": item.name }) }, counted(item.figureCount, "figure"));
  const [mark, ...status] = {
    queued: () => [h(".dot"), "Waiting"],
    sending: () => [h(".spinner"), progressBar(`Sending ${item.name}`, item.sent), `Sending, ${percent(item.sent)}`],
    reading: () => [h(".spinner"), "Finding figures"],
    ready: () => [icon("check"), item.figureCount ? figures() : "It holds no figures"],
    same: () => [icon("check"), "Already in the archive"],
    taken: () => [
      icon("alert"),
      "Another document has this name.",
      again("Keep both", "rename"),
      again("Replace it", "replace"),
    ],
    failed: () => [icon("alert"), h("span.problem", sentence(item.problem)), item.mayRetry && again("Try again")],
  }[item.state]();
  return [
    h(`.mark.${item.state}`, mark),
    h(".name", item.name, h("span.muted", size(item.file.size))),
    h(".outcome", status),
  ];
}
