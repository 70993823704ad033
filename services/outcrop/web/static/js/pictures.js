// Pictures are fetched by script, since an <img> cannot send a key.

import { file, stream } from "./api.js";
import { h } from "./dom.js";
import { here } from "./session.js";

const BATCH = 100;
const waiting = new Map();

/** Those that are asked for together come in one call. */
export function thumbnail(id, signal) {
  const image = h("img", { alt: "", decoding: "async", draggable: "false" });
  if (!waiting.has(signal)) {
    waiting.set(signal, Object.create(null));
    queueMicrotask(() => fetchThumbnails(signal));
  }
  (waiting.get(signal)[id] ??= []).push(image);
  return image;
}

async function fetchThumbnails(signal) {
  const images = waiting.get(signal);
  waiting.delete(signal);
  const ids = Object.keys(images);
  try {
    while (ids.length) {
      for await (const { figureId, jpeg } of stream(
        "Figure/BatchGetThumbnails",
        here({ ids: ids.splice(0, BATCH) }),
        signal,
      )) {
        for (const image of images[figureId]) image.src = `data:image/jpeg;base64,${jpeg}`;
      }
    }
  } catch {
    // The pictures that did not come are marked below, and their captions still stand.
  }
  for (const image of Object.values(images).flat()) if (!image.src) image.replaceWith(h(".no-picture", "No picture"));
}

/** A decoded <img> of a file, which is let go when the signal ends. */
export async function imageOf(blob, alt, signal) {
  signal.throwIfAborted();
  const image = h("img", { src: URL.createObjectURL(blob), alt, draggable: "false" });
  signal.addEventListener("abort", () => URL.revokeObjectURL(image.src));
  await image.decode();
  return image;
}

export async function fullImage(figure, signal) {
  return imageOf(
    await file("Figure/GetFigureImage", here({ id: figure.id }), signal),
    figure.caption || "The figure",
    signal,
  );
}

/** A frame in which a picture lies whole and centred. What is laid over the picture shares its coordinates. */
export function framed({ width, height }, ...layers) {
  return h(".frame", h(".picture", { "--ratio": width / height || 1 }, layers));
}

/** The thumbnail at once, and the whole picture over it when that has come. */
export function sharpening(figure, signal) {
  const layers = h(".layers", thumbnail(figure.id, signal));
  fullImage(figure, signal).then(
    (image) => layers.replaceChildren(image),
    () => signal.aborted || layers.append(h("p.picture-note", "Only the thumbnail could be loaded")),
  );
  return layers;
}

export function place(element, { x0, y0, x1, y1 }) {
  element.style.inset = [y0, 1 - x1, 1 - y1, x0].map((edge) => `${100 * edge}%`).join(" ");
  return element;
}

export const outline = (box, label) => box && place(h(".outline", { role: "img", "aria-label": label }), box);
export const boxText = (box) => [box.x0, box.y0, box.x1, box.y1].map((edge) => +edge.toFixed(4)).join(",");

export function parseBox(text) {
  const [x0, y0, x1, y1] = text?.split(",").map(Number) ?? [];
  return text ? { x0, y0, x1, y1 } : undefined;
}
