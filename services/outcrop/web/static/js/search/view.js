// The search view: the query, the filters and the results.

import { card, grid, placeholders, queryWords } from "../cards.js";
import { addButton } from "../documents/uploads.js";
import { button, filePicker, fill, form, h, hasDialog, isShortcut, select } from "../dom.js";
import { filterParts } from "../fields.js";
import { icon } from "../icons.js";
import { changed, go, link, reload, route } from "../route.js";
import { session, status } from "../session.js";
import { attempt, copyLink, empty, load } from "../states.js";
import { counted } from "../words.js";
import { facets } from "./facets.js";
import { Feedback } from "./feedback.js";
import { NO_EXAMPLE, droppedImages, fetchHits, isQuery, searchByImage, searchFor } from "./query.js";
import { chips, example } from "./summary.js";

export function searchView(root, life) {
  const input = h("input", {
    type: "search",
    name: "q",
    maxlength: 2000,
    autocomplete: "off",
    "aria-label": "Search",
    placeholder: "Describe a figure, or drop an image",
  });
  const pickImage = (selector, content) =>
    filePicker(selector, content, ([file]) => searchByImage(file), {
      accept: "image/*,.tif,.tiff,.heic",
      label: "Search by image",
    });
  const bar = form(
    ".search-bar",
    submit,
    { role: "search" },
    icon("search"),
    input,
    pickImage(".button.quiet", [icon("image"), h("span.wide-only", "Image")]),
    h("button.button.primary", "Search"),
  );
  const [sought, chipList, tools, results] = [h("div"), h("ul.chips"), h(".tools"), h(".results")];
  const [sidebar, count] = [h("aside.facets", { "aria-label": "Filters" }), h("p.result-count", { role: "status" })];
  const unfold = button(
    ".button.narrow-only",
    [icon("filter"), "Filters"],
    () => unfold.setAttribute("aria-expanded", root.classList.toggle("filtering")),
    { "aria-expanded": false },
  );
  const facetState = { open: new Map(), whole: new Set() };
  fill(
    root,
    h("h1.unseen", "Search"),
    h(".query", bar, sought),
    h(".toolbar", count, chipList, h(".tools", tools, unfold)),
    sidebar,
    results,
  );
  addEventListener("keydown", shortcut, { signal: life });

  function submit() {
    const q = input.value.trim();
    if (q === (route.params.get("q") ?? "")) reload();
    else go(changed({ q, good: null, bad: null, ...(route.params.has("grain") ? NO_EXAMPLE : {}) }));
  }

  function shortcut(event) {
    if (!isShortcut(event) || hasDialog()) return;
    const onCard = { g: ".good", b: ".bad", s: ".similar" }[event.key];
    if (onCard) event.target.closest(".card")?.querySelector(onCard).click();
    if (event.key === "r") root.querySelector(".feedback-bar:not([hidden]) button")?.click();
  }
  input.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    results.querySelector(".card a")?.focus();
  });

  async function listed(params, signal) {
    if (params.has("image") && !droppedImages.has(params.get("image"))) {
      return empty(
        "image",
        "This search needs its image",
        "An image that is searched by is not stored, so a link cannot carry it.",
        pickImage(".button", "Choose the image"),
      );
    }
    let page = await fetchHits(params, "", signal);
    if (!page.hits.length) return nothing(params, await status(signal));
    const [feedback, words, cards] = [new Feedback(params), queryWords(params.get("q") ?? ""), grid([], "Results")];
    const more = button(".button.more", "Show more", async () => {
      const first = cards.children.length;
      more.disabled = true;
      if (await attempt(async () => (page = await fetchHits(params, page.nextPageToken, signal)))) append();
      more.disabled = false;
      cards.children[first]?.querySelector("a").focus({ preventScroll: true });
    });
    function append() {
      for (const { figure, match, duplicateIds } of page.hits) {
        const similar = h(
          "a.icon-button.similar",
          { href: searchFor({ like: figure.id }), "aria-label": "Find similar", title: "Find similar (S)" },
          icon("similar"),
        );
        const note = duplicateIds.length > 0 && `And ${counted(duplicateIds.length, "copy", "copies")}`;
        cards.append(card(figure, signal, { match, words, note, actions: [feedback.buttons(figure.id), similar] }));
      }
      more.hidden = !page.nextPageToken;
      const shown = counted(cards.children.length, isQuery(params) ? "result" : "figure");
      count.textContent = page.nextPageToken ? `${isQuery(params) ? "Best" : "First"} ${shown}` : shown;
    }
    append();
    return [cards, more, feedback.bar];
  }

  async function filters(params, signal) {
    const collection = await status(signal);
    root.classList.toggle("bare", !collection.figures);
    fill(tools, toolsFor(collection, params));
    return collection.figures > 0 && facets(collection, params, facetState, signal);
  }

  return async (params, signal) => {
    const wasInResults = results.contains(document.activeElement);
    input.value = params.get("q") ?? "";
    count.textContent = "";
    fill(sought, example(params, signal));
    fill(chipList, chips(params));
    const work = async () => {
      const content = await listed(params, signal);
      // The filters wait for the results, which matter more.
      load(sidebar, signal, () => filters(params, signal), null);
      return content;
    };
    await load(results, signal, work, results.querySelector(".card-link") ? null : placeholders(12));
    if (signal.aborted) return;
    scrollTo(0, 0);
    if (wasInResults) results.querySelector(".card a")?.focus({ preventScroll: true });
  };
}

function toolsFor({ spaces, pendingDocuments }, params) {
  const choices = spaces.map(({ name }, index) => [index ? name : "", `Compare by ${name}`]);
  const byPicture = (params.has("like") || params.has("image")) && !params.has("grain");
  return [
    pendingDocuments > 0 &&
      h("a.muted", { href: link("documents") }, `${counted(pendingDocuments, "document")} still being read`),
    spaces.length > 1 &&
      (byPicture || params.has("space")) &&
      select(choices, params.get("space") ?? "", (space) => go(changed({ space })), {
        "aria-label": "Space",
        "data-key": "space",
      }),
    !params.has("image") &&
      button(".button.quiet", [icon("link"), h("span.wide-only", "Copy link")], copyLink, {
        "aria-label": "Copy link",
      }),
  ];
}

function nothing(params, { figures, pendingDocuments }) {
  if (figures) {
    const filters = Object.fromEntries(filterParts(params).map(([test, field]) => [`${test}.${field}`, null]));
    if (!Object.keys(filters).length)
      return empty("search", "Nothing was found", "There is no other figure to compare with.");
    return empty(
      "filter",
      "No figure passes these filters",
      "Take one away, or clear them all.",
      h("a.button", { href: changed(filters) }, "Clear filters"),
    );
  }
  if (pendingDocuments)
    return empty(
      "document",
      "The first documents are being read",
      "Their figures can be searched as each one is finished.",
      h("a.button", { href: link("documents") }, "Watch progress"),
    );
  if (!session.mayWrite)
    return empty("document", "No figures yet", "This collection holds none that your key may see.");
  return empty(
    "upload",
    "No figures yet",
    "Drop reports, photos or micrographs anywhere on this page. Outcrop finds their figures and makes them searchable.",
    addButton(),
  );
}
