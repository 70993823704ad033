// One figure, opened over a view. Left and right go through the cards behind it.

import { call } from "../api.js";
import { button, fill, h, isShortcut, segmented } from "../dom.js";
import { icon } from "../icons.js";
import { parseBox } from "../pictures.js";
import { changed, go } from "../route.js";
import { here } from "../session.js";
import { load, loading, turns } from "../states.js";
import { fileName } from "../words.js";
import { details } from "./details.js";
import { grainStage, pageStage, pictureStage } from "./stage.js";

const STAGES = {
  picture: { name: "Picture", draw: pictureStage },
  page: { name: "Source page", draw: pageStage, meanwhile: "Drawing the page" },
  grains: { name: "Grains", draw: grainStage, meanwhile: "Finding the grains" },
};
const nextTurn = turns();
let dialog, shownId, stageName;

const cardOf = (id) => document.querySelector(`main .card[data-id="${CSS.escape(id)}"]`);
const neighbour = (step) =>
  cardOf(shownId)?.[step < 0 ? "previousElementSibling" : "nextElementSibling"]?.querySelector("a");
const close = () => go(changed({ figure: null, match: null }), { replace: true });

function turn(step) {
  if (neighbour(step)) go(neighbour(step).getAttribute("href"), { replace: true });
}

export function showFigure(params) {
  const id = params.get("figure");
  if (id && id === shownId && dialog.isConnected) return;
  const [signal, last] = [nextTurn(), shownId];
  shownId = id;
  if (!id) {
    dialog?.close();
    dialog?.remove();
    return last && cardOf(last)?.querySelector("a").focus();
  }
  if (!dialog?.isConnected) open();
  const heading = h("h2", "Figure");
  const arrow = (step, name, label) =>
    button(".icon-button", icon(name), () => turn(step), {
      "aria-label": label,
      title: label,
      disabled: !neighbour(step),
    });
  const body = h(".figure-body");
  fill(
    dialog,
    h(
      ".figure-head",
      heading,
      arrow(-1, "left", "Previous figure"),
      arrow(1, "right", "Next figure"),
      button(".icon-button", icon("close"), close, { "aria-label": "Close", title: "Close (Esc)" }),
    ),
    body,
  );
  dialog.focus();
  load(body, signal, async () => {
    const { figure } = await call("Figure/GetFigure", here({ id }), signal);
    fill(heading, figure.captionLabel, h(figure.captionLabel ? "span.muted" : "span", fileName(figure.source)));
    return [stages(figure, parseBox(params.get("match")), signal), h(".details", details(figure, signal))];
  });
}

function open() {
  stageName = "picture";
  dialog = h("dialog.figure", { "aria-label": "Figure", tabindex: -1, closedby: "any" });
  dialog.addEventListener("close", ({ target }) => target.isConnected && close());
  dialog.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && isShortcut(event) && !event.target.matches(".enlarged")) turn(step);
  });
  document.body.append(dialog);
  dialog.showModal();
}

function stages(figure, match, life) {
  const [tabs, stage, nextStage] = [h(".stage-tabs"), h(".stage"), turns(life)];
  const offered = Object.keys(STAGES).filter((name) => name !== "page" || figure.page);
  function choose(name) {
    const [signal, { draw, meanwhile }] = [nextStage(), STAGES[(stageName = name)]];
    fill(
      tabs,
      segmented(
        "Show",
        offered.map((own) => [own, STAGES[own].name]),
        name,
        choose,
      ),
    );
    load(stage, signal, () => draw(figure, signal, match), loading(meanwhile));
  }
  choose(offered.includes(stageName) ? stageName : "picture");
  return h(".stages", tabs, stage);
}
