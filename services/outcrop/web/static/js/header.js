// The bar at the top: the views, the collection and the key.

import { call, key } from "./api.js";
import { button, field, h, select } from "./dom.js";
import { icon } from "./icons.js";
import { go, link, route } from "./route.js";
import { session } from "./session.js";
import { ask } from "./states.js";

const NEW = "+";

export function header(views) {
  const brand = h(
    "a.brand",
    { href: link("search") },
    h("img", { src: new URL("../icon.svg", import.meta.url), alt: "" }),
    "Outcrop",
  );
  if (!session.key) return brand;
  const tab = (view) =>
    h(
      "a",
      { href: link(view.name), "aria-current": view.name === route.view ? "page" : null, "data-key": view.name },
      icon(view.icon),
      view.title,
    );
  const signOut =
    session.key.id &&
    button(".button.quiet", [icon("key"), "Sign out"], leave, { title: `Signed in as ${session.key.name}` });
  return [brand, h("nav", { "aria-label": "Views" }, views.map(tab)), h(".header-end", collectionChooser(), signOut)];
}

function leave() {
  key.forget();
  location.reload();
}

function open(name) {
  go(link(route.view, { collection: name === "default" ? null : name }));
}

function collectionChooser() {
  const options = [...new Set([...session.collections, session.collection])].map((name) => [name, name]);
  if (session.mayWrite && !session.key.collections.length) options.push([NEW, "New collection…"]);
  const chosen = (name) => {
    if (name !== NEW) return open(name);
    chooser.value = session.collection;
    askForCollection();
  };
  const chooser = select(options, session.collection, chosen, { "aria-label": "Collection", "data-key": "collection" });
  return h("label.chooser", h("span", "Collection"), chooser);
}

function askForCollection() {
  const body = [
    h("p", "A collection keeps its documents, labels and classifiers apart from all others."),
    field("Name", h("input", { name: "name", required: true, maxlength: 64 })),
  ];
  ask("New collection", body, "Create", async (data) => {
    const { collection } = await call("Collection/CreateCollection", { collection: data.get("name").trim() });
    session.collections.push(collection.name);
    open(collection.name);
  });
}
