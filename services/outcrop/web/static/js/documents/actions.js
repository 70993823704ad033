// What can be done with one document.

import { call, file } from "../api.js";
import { field, h } from "../dom.js";
import { here } from "../session.js";
import { ask, attempt } from "../states.js";
import { counted, fileName, valueText } from "../words.js";

const DOWNLOAD_SECONDS = 60;

export function download(id, source) {
  return attempt(async () => {
    const href = URL.createObjectURL(await file("Document/DownloadDocument", here({ id })));
    h("a", { href, download: fileName(source) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 1000 * DOWNLOAD_SECONDS);
  });
}

export function askToDelete({ id, source, figureCount }, done) {
  const text = `“${fileName(source)}” will be deleted for good${figureCount ? `, with its ${counted(figureCount, "figure")} and their labels` : ""}.`;
  ask("Delete this document?", h("p", text), "Delete", () => call("Document/DeleteDocument", here({ id })).then(done), {
    danger: true,
  });
}

/** Inputs for the two fields that the chart is drawn by. */
export function originFields(values) {
  return [
    field("Organisation", h("input", { name: "organisation", value: values.organisation, maxlength: 200 })),
    field("Year", h("input", { name: "year", value: values.year, type: "number", min: 1000, max: 9999 })),
  ];
}

/** An empty text removes its field. */
export function originMetadata(values) {
  const value = (name, text) => (!text.trim() ? {} : name === "year" ? { integer: text } : { text: text.trim() });
  return Object.fromEntries(Object.entries(values).map(([name, text]) => [name, value(name, text)]));
}

export function askForOrigin({ id, source, metadata }, done) {
  const inputs = h(
    ".origin",
    originFields({ organisation: valueText(metadata.organisation), year: valueText(metadata.year) }),
  );
  const before = Object.fromEntries([...inputs.querySelectorAll("input")].map(({ name, value }) => [name, value]));
  ask(fileName(source), inputs, "Save", (data) => {
    const edited = Object.fromEntries([...data].filter(([name, value]) => value !== before[name]));
    return call("Document/UpdateDocument", here({ id, changes: { metadata: originMetadata(edited) } })).then(done);
  });
}
