// Lets the person in, and shows the view that the address names.

import { call, key, list } from "./api.js";
import { chartView } from "./chart/view.js";
import { documentsView } from "./documents/view.js";
import { fill, h, hasDialog, isShortcut } from "./dom.js";
import { acceptDrops } from "./drops.js";
import { showFigure } from "./figure/dialog.js";
import { header } from "./header.js";
import { labelView } from "./learning/label.js";
import { trainView } from "./learning/train.js";
import { changed, go, link, route } from "./route.js";
import { searchView } from "./search/view.js";
import { session } from "./session.js";
import { signIn } from "./signin.js";
import { empty, failure, turns } from "./states.js";

/** `open(root, life)` builds a view once, and returns the function that shows each address in it. */
const VIEWS = [
  { name: "search", title: "Search", icon: "search", open: searchView },
  { name: "documents", title: "Documents", icon: "document", open: documentsView },
  { name: "label", title: "Label", icon: "label", open: labelView, writes: true },
  { name: "train", title: "Classifiers", icon: "matrix", open: trainView },
  { name: "chart", title: "Chart", icon: "chart", open: chartView },
];

const [top, main] = document.querySelectorAll("header, main");
const nextLife = turns();
let opened, shown, show, nextTurn;

function render() {
  if (!session.key) return;
  const params = route.params;
  if (!params.has("collection") && session.collections.length && !session.collections.includes("default")) {
    return go(changed({ collection: session.collections[0] }), { replace: true });
  }
  session.collection = params.get("collection") ?? "default";
  const views = VIEWS.filter((view) => session.mayWrite || !view.writes);
  const view = views.find(({ name }) => name === route.view);
  if (opened !== (opened = `${session.collection}/${route.view}`)) {
    const life = nextLife();
    const root = h(`.view.${view?.name ?? "lost"}-view`);
    fill(top, header(views));
    fill(main, root);
    scrollTo(0, 0);
    [show, shown, nextTurn] = [(view?.open ?? lostView)(root, life), null, turns(life)];
  }
  document.title = [params.get("q"), view?.title, "Outcrop"].filter(Boolean).join(" · ");
  // A figure opens over the view, which stays as it is.
  if (shown !== (shown = changed({ figure: null, match: null }))) show(params, nextTurn());
  showFigure(params);
}

function lostView(root) {
  const back = h("a.button", { href: link("search") }, "Go to search");
  return () =>
    fill(
      root,
      empty("alert", "There is no such page", "The address is wrong, or your key does not allow this page.", back),
    );
}

function leave(content) {
  session.key = opened = null;
  nextLife();
  for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
  fill(top, header([]));
  fill(main, content);
  main.querySelector("input")?.focus();
}

async function start() {
  try {
    const [own, collections] = await Promise.all([
      call("Key/GetOwnKey", {}),
      list("Collection/ListCollections", {}, "collections"),
    ]);
    session.key = own.key;
    session.collections = [...new Set([...collections.map(({ name }) => name), ...own.key.collections])];
    render();
  } catch (error) {
    if (error.code !== "unauthenticated") return leave(failure(error, start));
    const refused = Boolean(key.get());
    key.forget();
    leave(signIn(start, refused));
  }
}

addEventListener("hashchange", render);
addEventListener("viewstale", () => {
  shown = null;
  render();
});
addEventListener("keyrefused", () => {
  if (!session.key) return;
  session.key = null;
  start();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || !session.key || !isShortcut(event) || hasDialog()) return;
  event.preventDefault();
  if (route.view !== "search") go(link("search"));
  main.querySelector("[type=search]").select();
});
document.querySelector(".skip").addEventListener("click", () => main.focus());
acceptDrops();
start();
