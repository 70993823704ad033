// The three ways to look at a figure: its picture, the page that it is from, and its grains.

import { file, stream } from "../api.js";
import { button, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { boxText, framed, imageOf, outline, sharpening } from "../pictures.js";
import { go } from "../route.js";
import { searchFor } from "../search/query.js";
import { here, status } from "../session.js";
import { empty } from "../states.js";
import { number, percent } from "../words.js";
import { pointIn, regionPicker } from "./region.js";

function enlarger(frame) {
  const toggle = () => {
    const enlarged = frame.classList.toggle("enlarged");
    own.setAttribute("aria-pressed", enlarged);
    frame.tabIndex = enlarged ? 0 : -1;
    if (enlarged) frame.focus(); // for the arrow keys to scroll it
    frame.scrollTo((frame.scrollWidth - frame.clientWidth) / 2, (frame.scrollHeight - frame.clientHeight) / 2);
  };
  const own = button(".button", [icon("enlarge"), "Enlarge"], toggle, { "aria-pressed": false });
  return own;
}

export function pictureStage(figure, signal, match) {
  const offered = h(".stage-foot");
  let box;
  const search = () => go(searchFor({ like: figure.id, box: boxText(box) }));
  const picker = regionPicker(offer, search);
  function offer(drawn) {
    box = drawn;
    if (box)
      fill(
        offered,
        h("p", "Find the figures that contain this part."),
        button(".button.primary", [icon("search"), "Search this part"], search),
      );
    else
      fill(
        offered,
        h("p", match && "The outline shows where it matched. ", "Drag on the picture to search for a part of it."),
        button(".button", [icon("box"), "Select a part"], picker.begin),
      );
  }
  offer(null);
  const picture = framed(figure, sharpening(figure, signal), outline(match, "Where it matched"), picker.layer);
  return [picture, h(".stage-foot", offered, enlarger(picture))];
}

export async function pageStage(figure, signal) {
  try {
    const image = await imageOf(
      await file("Figure/GetFigurePage", here({ id: figure.id }), signal),
      `Page ${figure.page}`,
      signal,
    );
    const picture = framed(
      { width: image.naturalWidth, height: image.naturalHeight },
      image,
      outline(figure.box, "The figure on its page"),
    );
    picture.classList.add("page");
    return [picture, h(".stage-foot", h("p", `Page ${figure.page}, with the figure outlined.`), enlarger(picture))];
  } catch (error) {
    if (error.code !== "failed_precondition") throw error;
    return empty("document", "There is no page to show", error.message);
  }
}

export async function grainStage(figure, signal) {
  const space = (await status(signal)).spaces.find(({ name }) => name.split("@")[0] === "grains")?.name;
  const chunks = [];
  let summary;
  for await (const part of stream(
    "Descriptor/Segment",
    here({ figureId: figure.id, space, overlay: "FILE_FORMAT_JPEG" }),
    signal,
  )) {
    summary ??= part.summary;
    if (part.overlayChunk)
      chunks.push(Uint8Array.from(atob(part.overlayChunk), (character) => character.charCodeAt(0)));
  }
  const image = await imageOf(new Blob(chunks, { type: "image/jpeg" }), "The picture with its grains outlined", signal);
  const seek = (event) => {
    const { x, y } = pointIn(image, event);
    go(searchFor({ like: figure.id, grain: `${x.toFixed(4)},${y.toFixed(4)}` }));
  };
  const picker = space && h(".drawing", { onclick: seek, title: "Click a grain to find others like it" });
  return [framed(summary, image, picker), grainSummary(summary)];
}

function grainSummary({ count, coverage, d10, d50, d90, sizeClasses, micrometresPerPixel }) {
  const unit = micrometresPerPixel ? "µm" : "px";
  const measure = (name, value) => h("div", h("dt", name), h("dd", value));
  const sizes =
    count > 0 &&
    Object.entries({ D10: d10, D50: d50, D90: d90 }).map(([name, value]) => measure(name, `${number(value)} ${unit}`));
  const tallest = Math.max(...sizeClasses.map(({ areaShare }) => areaShare));
  const bar = ({ name, least, most, areaShare }) => {
    const text =
      `${name} ${number(least)} to ${number(most)} ${unit}: ${percent(areaShare)} of the grains' area`.trim();
    return h("li", { title: text, "aria-label": text }, h("i", { "--share": areaShare / tallest }), number(least));
  };
  return h(
    ".stage-foot.grains",
    h("dl.measures", measure("Grains", number(count)), measure("Coverage", percent(coverage)), sizes),
    count > 0 && h("figure.sizes", h("ol", sizeClasses.map(bar)), h("figcaption", `Area by diameter, ${unit}`)),
  );
}
