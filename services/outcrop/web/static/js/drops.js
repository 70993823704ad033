// Files that are dragged over the page, or pasted into it.

import { addFiles } from "./documents/uploads.js";
import { fill, h, hasDialog } from "./dom.js";
import { icon } from "./icons.js";
import { route } from "./route.js";
import { searchByImage } from "./search/query.js";
import { session } from "./session.js";
import { attempt } from "./states.js";

export function acceptDrops() {
  const cover = h(".drop-cover", { hidden: true });
  document.body.append(cover);
  const hasFiles = (event) => event.dataTransfer?.types.includes("Files");

  addEventListener("dragenter", (event) => {
    if (!hasFiles(event) || !cover.hidden || !session.key || hasDialog()) return;
    const [item, another] = event.dataTransfer.items;
    // Safari tells nothing of the files until they are dropped.
    const mayBeImage = !item || (!another && item.type.startsWith("image/"));
    const searches = !session.mayWrite || (mayBeImage && route.view !== "documents");
    fill(
      cover,
      searches &&
        zone(
          "search",
          "Search with this image",
          "It is not stored.",
          ({ files }) => files[0] && searchByImage(files[0]),
        ),
      session.mayWrite &&
        zone(
          "upload",
          "Add to the archive",
          `Files and folders go into the collection “${session.collection}”.`,
          addDropped,
        ),
    );
    cover.hidden = false;
  });
  cover.addEventListener("dragleave", (event) => (cover.hidden = !event.relatedTarget));
  cover.addEventListener("pointerdown", () => (cover.hidden = true));
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (hasFiles(event)) event.preventDefault(); // or the browser would open the file in place of the page
    cover.hidden = true;
  });
  addEventListener("paste", ({ clipboardData }) => {
    const [file] = clipboardData.files;
    const isImage = file?.type.startsWith("image/") && !clipboardData.types.includes("text/plain");
    if (isImage && session.key && route.view === "search" && !hasDialog()) searchByImage(file);
  });
}

function zone(picture, heading, text, take) {
  const element = h(
    ".drop-zone",
    { ondrop: (event) => take(event.dataTransfer) },
    icon(picture),
    h("h2", heading),
    h("p", text),
  );
  element.addEventListener("dragover", () => element.classList.add("over"));
  element.addEventListener("dragleave", () => element.classList.remove("over"));
  return element;
}

function addDropped({ items }) {
  const dropped = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  attempt(async () => {
    const found = await Promise.all(
      dropped.map(([entry, file]) => (entry?.isDirectory ? filesIn(entry) : [{ file, name: file.name }])),
    );
    addFiles(found.flat());
  });
}

async function filesIn(folder) {
  const [reader, found] = [folder.createReader(), []];
  for (let entries; (entries = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    for (const entry of entries) {
      if (entry.isDirectory) found.push(await filesIn(entry));
      else found.push({ file: await new Promise((...ends) => entry.file(...ends)), name: entry.fullPath.slice(1) });
    }
  }
  return found.flat();
}
