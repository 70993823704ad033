// A figure as a card, and a grid of them that arrow keys move through.

import { h, isShortcut } from "./dom.js";
import { boxText, framed, outline, thumbnail } from "./pictures.js";
import { changed } from "./route.js";
import { fileName, kindOf } from "./words.js";

const STOP_WORDS = new Set("a an and at by da de do for from in of on or the to with".split(" "));
const WORDS = /([\p{L}\p{N}][\p{L}\p{N}\p{M}]*)/u;
const SHOWN_CHARACTERS = 64; // about what two lines of a card hold
const SEARCHED_CHARACTERS = 2000;

const stem = (word) =>
  word
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/(?<=...)s$/, "");

export function queryWords(text) {
  const words = text.split(WORDS).filter((part, index) => index % 2 && !STOP_WORDS.has(part.toLowerCase()));
  return new Set(words.map(stem));
}

/** The text, with the query's words marked. */
export function marked(text, words) {
  return words?.size
    ? text.split(WORDS).map((part, index) => (index % 2 && words.has(stem(part)) ? h("mark", part) : part))
    : [text];
}

const isMark = (part) => part instanceof Node;

/** The text from where it first matches, if it does. */
function excerpt(where, text, words) {
  const parts = marked(text.slice(0, SEARCHED_CHARACTERS), words);
  const first = parts.findIndex(isMark);
  return first < 0 ? null : h("p.note", `${where}: `, first > 1 && "…", parts.slice(first, first + 16));
}

export function whereFrom(figure) {
  return h(
    "p.source",
    { title: figure.source },
    h("span", fileName(figure.source)),
    figure.page && h("span", `p. ${figure.page}`),
  );
}

function tags(figure) {
  return h(
    "p.tags",
    h("span.kind", kindOf(figure)),
    figure.labels.slice(0, 3).map((label) => h("span.tag", label)),
  );
}

addEventListener("labelled", ({ detail: figure }) => {
  for (const old of document.querySelectorAll(`.card[data-id="${CSS.escape(figure.id)}"] .tags`))
    old.replaceWith(tags(figure));
});

export function card(figure, signal, { match, words, note, actions } = {}) {
  const address = changed({ figure: figure.id, match: match && boxText(match) });
  const caption = marked(figure.caption.slice(0, 3 * SHOWN_CHARACTERS), words);
  const inSight =
    caption.some(isMark) && caption.slice(0, caption.findIndex(isMark)).join("").length < SHOWN_CHARACTERS;
  const inside =
    words?.size &&
    !inSight &&
    (excerpt("Caption", figure.caption, words) ?? excerpt("In the picture", figure.text, words));
  return h(
    "li.card",
    { "data-id": figure.id },
    h(
      "a.card-link",
      { href: address },
      framed(figure, thumbnail(figure.id, signal), outline(match, "Where it matched")),
      h(".card-text", tags(figure), figure.caption && h("p.caption", caption), inside, note && h("p.note", note)),
    ),
    h(".card-foot", whereFrom(figure), actions),
  );
}

export function grid(cards, label) {
  const list = h("ul.grid", { "aria-label": label }, cards);
  list.addEventListener("keydown", (event) => {
    const columns = getComputedStyle(list).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    const next =
      step && isShortcut(event) && list.children[[...list.children].indexOf(event.target.closest(".card")) + step];
    if (!next) return;
    event.preventDefault();
    next.querySelector("a").focus();
  });
  return list;
}

export function placeholders(count) {
  return h(
    "ul.grid",
    { role: "status", "aria-label": "Loading" },
    Array.from({ length: count }, () => h("li.card.placeholder", h(".frame"), h(".card-text"))),
  );
}
