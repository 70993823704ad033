// The documents view: adding files, and the list of what the collection holds.

import { call, pause } from "../api.js";
import { button, filePicker, fill, h, segmented } from "../dom.js";
import { icon } from "../icons.js";
import { changed, go, link } from "../route.js";
import { here, session, status } from "../session.js";
import { attempt, empty, failure, loading } from "../states.js";
import { counted, day, fileName, number, sentence, size, valueText } from "../words.js";
import { askForOrigin, askToDelete, download, originFields } from "./actions.js";
import { uploadPanel } from "./progress.js";
import { addButton, addFiles, mayRetry, origin, uploadEvents } from "./uploads.js";

const PAGE = 100;
const STATES = { pending: "DOCUMENT_STATE_PENDING", failed: "DOCUMENT_STATE_FAILED" };

export function documentsView(root, life) {
  const [totals, tabs, listing] = [h("p.muted"), h(".toolbar"), h("div")];
  fill(
    root,
    h(".view-head", h("h1", "Documents"), totals),
    session.mayWrite && [dropHint(), uploadPanel(life)],
    tabs,
    listing,
  );
  let stale = false;
  uploadEvents.addEventListener("change", () => (stale = true), { signal: life });

  return async (params, signal) => {
    const state = params.get("state") ?? "";
    let tokens = [""]; // of the pages up to the one that is shown
    let drawn, counts;

    async function table() {
      const request = here({ state: STATES[state], pageSize: PAGE, pageToken: tokens.at(-1) });
      let page;
      [counts, page] = await Promise.all([status(signal), call("Document/ListDocuments", request, signal)]);
      const look = JSON.stringify([counts, page, tokens]);
      if (look === drawn) return null;
      drawn = look;
      totals.textContent = `${counted(counts.documents, "document")}, ${counted(counts.figures, "figure")}`;
      const choices = [
        ["", "All"],
        ["pending", `Being read (${number(counts.pendingDocuments)})`],
        ["failed", `Failed (${number(counts.failedDocuments)})`],
      ];
      fill(
        tabs,
        counts.documents > 0 && segmented("State", choices, state, (chosen) => go(changed({ state: chosen }))),
      );
      const turner = (text, to, disabled) => button(".button", text, () => turnTo(to), { disabled, "data-key": text });
      const pager = h(
        ".actions.pager",
        turner("Previous", tokens.slice(0, -1), tokens.length < 2),
        turner("Next", [...tokens, page.nextPageToken], !page.nextPageToken),
      );
      const columns = ["Document", "Figures", "Organisation", "Year", "Size", "Changed"].map((name) =>
        h("th", { scope: "col" }, name),
      );
      const rows = page.documents.map((document) => row(document, refresh));
      const list = h(
        "table.panel.documents",
        h("thead", h("tr", columns, h("th", h("span.unseen", "Actions")))),
        h("tbody", rows),
      );
      return [rows.length ? list : nothing(state), (tokens.length > 1 || page.nextPageToken) && pager];
    }

    async function turnTo(others) {
      tokens = others;
      await refresh();
      tabs.scrollIntoView();
    }

    async function refresh() {
      const content = await table().catch((error) => {
        const isNews = drawn !== error.message;
        drawn = error.message;
        return isNews && failure(error, refresh);
      });
      if (content && !signal.aborted) fill(listing, content);
    }

    fill(listing, loading());
    await refresh();
    for (let second = 1; !signal.aborted; second++) {
      await pause(1);
      if (document.hidden || !(stale || counts?.pendingDocuments || second % 5 === 0)) continue;
      stale = false;
      await refresh();
    }
  };
}

function dropHint() {
  const fromFolder = (files) => addFiles(files.map((file) => ({ file, name: file.webkitRelativePath })));
  const fields = h(
    ".origin",
    { oninput: ({ target }) => (origin[target.name] = target.validity.valid ? target.value : "") },
    originFields(origin),
  );
  return h(
    "section.drop-hint",
    h(
      "div",
      h("h2", "Drop files or folders anywhere"),
      h("p.muted", "PDF, Word, PowerPoint and images, up to 2 GiB each."),
      h(".actions", addButton(), filePicker(".button", "Add a folder", fromFolder, { webkitdirectory: true })),
    ),
    h("div", fields, h("p.muted.small", "Optional. They are given to the files that you add next.")),
  );
}

function nothing(state) {
  if (state === "failed")
    return empty("check", "Nothing has failed", "A file that cannot be read is listed here, with the reason.");
  if (state === "pending") return empty("check", "Nothing is waiting", "Every document has been read.");
  return empty(
    "document",
    "No documents yet",
    session.mayWrite ? "The files that you add are listed here." : "This collection holds none that your key may see.",
  );
}

function row(document, refresh) {
  const { id, source, state, failure: problem, metadata, warnings, figureCount } = document;
  const name = fileName(source);
  const action = (picture, verb, onclick) =>
    button(".icon-button", icon(picture), onclick, {
      "aria-label": `${verb} ${name}`,
      title: verb,
      "data-key": `${verb} ${id}`,
    });
  const order = (method) => () => attempt(() => call(`Document/${method}`, here({ ids: [id] })).then(refresh));
  const figures = figureCount
    ? h("a", { href: link("search", { "is.document": id }), "data-key": id }, counted(figureCount, "figure"))
    : h("span.muted", "None");
  const changes = session.mayWrite && [
    state === STATES.pending && action("close", "Stop reading", order("CancelDocuments")),
    problem && mayRetry(problem) && action("retry", "Try again", order("RetryDocuments")),
    action("edit", "Edit", () => askForOrigin(document, refresh)),
    action("trash", "Delete", () => askToDelete(document, refresh)),
  ];
  return h(
    "tr",
    h(
      "th",
      { scope: "row" },
      h("span", { title: source }, name),
      problem && h("p.problem", sentence(problem.message)),
      warnings.slice(0, 3).map((warning) => h("p.muted", `Passed over: ${warning}`)),
    ),
    h(
      "td",
      problem
        ? h("span.badge.failed", "Failed")
        : state === STATES.pending
          ? h("span.badge", h(".spinner"), "Being read")
          : figures,
    ),
    [
      valueText(metadata.organisation),
      valueText(metadata.year),
      size(document.sizeBytes),
      day(document.updateTime),
    ].map((text) => h("td.detail", text)),
    h(
      "td.row-actions",
      changes,
      action("download", "Download", () => download(id, source)),
    ),
  );
}
