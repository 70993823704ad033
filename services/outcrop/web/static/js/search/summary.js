// Says what is being searched for. Each part can be taken away.

import { call } from "../api.js";
import { button, h, segmented } from "../dom.js";
import { fieldTitle, filterParts, valueTitle } from "../fields.js";
import { icon } from "../icons.js";
import { framed, imageOf, outline, parseBox, thumbnail } from "../pictures.js";
import { changed, go } from "../route.js";
import { here } from "../session.js";
import { fileName } from "../words.js";
import { NO_EXAMPLE, droppedImages, ids } from "./query.js";

const WHOLE = "0,0,1,1";

function remover(what, values) {
  return button(".icon-button", icon("close"), () => go(changed(values)), {
    "aria-label": `Remove ${what}`,
    title: "Remove",
  });
}

export function example(params, signal) {
  const [file, id] = [droppedImages.get(params.get("image")), params.get("like")];
  if (!file && !id) return null;
  const [preview, source] = [h(".preview", icon("image")), h("p.muted", file?.name)];
  const ignore = () => {}; // the search itself says what is wrong with an example, and browsers show no TIFF
  if (file) {
    imageOf(file, "", signal).then(
      (image) => preview.replaceChildren(framed({ width: image.naturalWidth, height: image.naturalHeight }, image)),
      ignore,
    );
  } else {
    call("Figure/GetFigure", here({ id }), signal).then(({ figure }) => {
      const picture = framed(
        figure,
        thumbnail(id, signal),
        outline(parseBox(params.get("box")), "The part that is sought"),
      );
      preview.replaceChildren(h("a", { href: changed({ figure: id }), "aria-label": "Open the example" }, picture));
      source.textContent = [figure.captionLabel, fileName(figure.source)].filter(Boolean).join(" of ");
    }, ignore);
  }
  const likeness = `Figures ${params.has("box") ? "with a part " : ""}like ${file ? "your image" : "this one"}`;
  const heading = params.has("grain") ? "Grains like one in this figure" : likeness;
  const use =
    file &&
    segmented(
      "Your image is",
      [
        ["", "A whole picture"],
        [WHOLE, "A part of one"],
      ],
      params.get("box") ?? "",
      (box) => go(changed({ box })),
    );
  return h(
    ".example",
    preview,
    h(".example-text", h("strong", heading), source),
    use,
    remover("the example", { ...NO_EXAMPLE, space: null }),
  );
}

export function chips(params) {
  const chip = (text, values) => h("li.chip", h("span", text), remover(text, values));
  const [good, bad] = [ids(params, "good"), ids(params, "bad")];
  const filters = filterParts(params).map(([test, field, value]) => {
    const name = `${test}.${field}`;
    return chip(`${fieldTitle(field)}${test === "is" ? ":" : ` ${test}`} ${valueTitle(field, value)}`, {
      [name]: params.getAll(name).filter((other) => other !== value),
    });
  });
  const marks =
    good.length + bad.length > 0 && chip(`Marked: ${good.length} good, ${bad.length} bad`, { good: null, bad: null });
  return [marks, filters];
}
