// A box that a person draws on a picture, with a pointer or with the arrow keys.

import { h } from "../dom.js";
import { place } from "../pictures.js";

const LEAST_PIXELS = 8;
const STEP = 0.02;
const clamp = (value, least = 0, most = 1) => Math.min(most, Math.max(least, value));

/** Where an event lies in an element, as fractions of it. */
export function pointIn(element, event) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: clamp((event.clientX - left) / width), y: clamp((event.clientY - top) / height) };
}

/** `onchange` is given each box, or null. Enter on the box calls `onenter`. */
export function regionPicker(onchange, onenter) {
  const label = "Selected part. Arrow keys move it, Shift and arrow keys resize it, Enter searches for it.";
  const shown = h(".outline.drawn", { hidden: true, tabindex: 0, role: "application", "aria-label": label });
  const layer = h(".drawing", shown);
  let box, start;

  function set(next) {
    box = next;
    shown.hidden = !box;
    if (box) place(shown, box);
  }

  layer.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    event.preventDefault();
    start = pointIn(layer, event);
    layer.setPointerCapture(event.pointerId);
    set(null);
  });
  layer.addEventListener("pointermove", (event) => {
    if (!start) return;
    const { x, y } = pointIn(layer, event);
    set({ x0: Math.min(x, start.x), y0: Math.min(y, start.y), x1: Math.max(x, start.x), y1: Math.max(y, start.y) });
  });
  layer.addEventListener("lostpointercapture", () => {
    start = null;
    if (Math.min(shown.offsetWidth, shown.offsetHeight) < LEAST_PIXELS) set(null);
    onchange(box);
    shown.focus();
  });
  shown.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [-STEP, 0], ArrowRight: [STEP, 0], ArrowUp: [0, -STEP], ArrowDown: [0, STEP] }[event.key];
    if (!move && event.key !== "Enter") return;
    event.preventDefault();
    if (!move) return onenter();
    const { x0, y0, x1, y1 } = box;
    const [across, down] = [clamp(move[0], -x0, 1 - x1), clamp(move[1], -y0, 1 - y1)];
    if (event.shiftKey) set({ x0, y0, x1: clamp(x1 + move[0], x0 + STEP), y1: clamp(y1 + move[1], y0 + STEP) });
    else set({ x0: x0 + across, y0: y0 + down, x1: x1 + across, y1: y1 + down });
    onchange(box);
  });

  function begin() {
    set({ x0: 0.3, y0: 0.3, x1: 0.7, y1: 0.7 });
    onchange(box);
    shown.focus();
  }
  return { layer, begin };
}
