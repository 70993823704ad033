// The files that this tab has been given. They go on being sent whichever view is shown.

import { call, pause, upload } from "../api.js";
import { filePicker } from "../dom.js";
import { icon } from "../icons.js";
import { go, link, route } from "../route.js";
import { session } from "../session.js";
import { originMetadata } from "./actions.js";

const AT_ONCE = 3;
const BULK_FILES = 10;
const MAX_BYTES = 2 ** 31;
const MAX_COMPARED_BYTES = 200e6;
const CLUTTER = /(^|\/)(\.|~\$|thumbs\.db$|desktop\.ini$)/i;

/** Each has a `state`: queued, sending, reading, ready, same, taken (its name is) or failed. */
export const uploads = [];
export const uploadEvents = new EventTarget();
/** What the next files are to be marked with. */
export const origin = { organisation: "", year: "" };
export const isUnderWay = ({ state }) => ["queued", "sending", "reading"].includes(state);

const queue = [];
let senders = 0;
let watching = false;

addEventListener("beforeunload", (event) => senders && event.preventDefault());

export function addButton() {
  const chosen = (files) => addFiles(files.map((file) => ({ file, name: file.name })));
  return filePicker(".button.primary", [icon("upload"), "Add files"], chosen, { multiple: true });
}

export function addFiles(files) {
  const metadata = originMetadata(Object.fromEntries(Object.entries(origin).filter(([, text]) => text.trim())));
  for (const { file, name } of files.filter(({ name }) => !CLUTTER.test(name))) {
    const item = { file, name, metadata, collection: session.collection, bulk: files.length > BULK_FILES };
    uploads.push(item);
    enqueue(item);
  }
  if (route.view !== "documents") go(link("documents"));
}

/** `clash` is what to do if the name is taken: "replace", "rename", or by default, ask. */
export function enqueue(item, clash = item.clash) {
  update(item, { state: "queued", sent: 0, clash, stopper: new AbortController() });
  queue.push(item);
  if (senders < AT_ONCE) sendQueued();
}

export function dismiss(unwanted) {
  for (const item of uploads.splice(0)) {
    if (unwanted(item)) item.stopper.abort();
    else uploads.push(item);
  }
  uploadEvents.dispatchEvent(new Event("change"));
}

function update(item, changes) {
  Object.assign(item, changes);
  uploadEvents.dispatchEvent(new Event("change"));
}

async function sendQueued() {
  senders += 1;
  for (let item; (item = queue.shift());) {
    try {
      await send(item, item.stopper.signal);
    } catch (error) {
      update(
        item,
        error.code === "aborted"
          ? { state: "taken", clash: undefined }
          : { state: "failed", problem: error.message, mayRetry: error.code !== "invalid_argument" },
      );
    }
  }
  senders -= 1;
}

async function send(item, signal) {
  const { file, collection, metadata, bulk } = item;
  if (file.size > MAX_BYTES)
    return update(item, { state: "failed", problem: "The file is over the limit of 2 GiB.", mayRetry: false });
  update(item, { state: "sending" });
  const [, stem, ending] = item.name.match(/^(.*?)(\.\w+)?$/s);
  let [name, present] = [item.name, await find(collection, item.name, signal)];
  for (let copy = 2; present && item.clash === "rename"; copy++)
    present = await find(collection, (name = `${stem} (${copy})${ending ?? ""}`), signal);
  // Two files often share a name, and one must not silently take the other's place.
  if (present && item.clash !== "replace") {
    if (!(await isSame(file, present))) return update(item, { state: "taken" });
    if (!present.failure && !Object.keys(metadata).length) return update(item, { state: "same" });
  }
  const header = { collection, id: name, bulk, changes: { metadata }, options: { ifRevision: present?.revision ?? 0 } };
  const document = await upload(header, file, (sent) => update(item, { sent }), signal);
  update(item, { name, ...outcome(document) });
  watch();
}

async function find(collection, id, signal) {
  try {
    return (await call("Document/BatchGetDocuments", { collection, ids: [id] }, signal)).documents[0];
  } catch (error) {
    if (error.code !== "not_found") throw error; // the upload creates the collection
  }
}

async function isSame(file, document) {
  if (file.size !== Number(document.sizeBytes) || file.size > MAX_COMPARED_BYTES || !crypto.subtle) return false;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()));
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("") === document.sha256;
}

export const mayRetry = ({ cause }) => cause === "FAILURE_CAUSE_INTERNAL" || cause === "FAILURE_CAUSE_CANCELLED";

function outcome(document) {
  if (!document) return { state: "failed", problem: "It was deleted before it had been read.", mayRetry: true };
  if (document.failure)
    return { state: "failed", problem: document.failure.message, mayRetry: mayRetry(document.failure) };
  return { state: document.state === "DOCUMENT_STATE_READY" ? "ready" : "reading", figureCount: document.figureCount };
}

async function watch() {
  if (watching) return;
  watching = true;
  for (let first; session.key && (first = uploads.find(({ state }) => state === "reading"));) {
    const { collection } = first;
    const items = uploads.filter((item) => item.state === "reading" && item.collection === collection).slice(0, 200);
    try {
      const { documents } = await call("Document/BatchGetDocuments", {
        collection,
        ids: items.map(({ name }) => name),
        waitSeconds: 1,
      });
      const byId = new Map(documents.map((document) => [document.id, document]));
      for (const item of items) update(item, outcome(byId.get(item.name)));
    } catch (error) {
      if (error.code === "not_found") for (const item of items) update(item, outcome());
      else await pause(3); // the files are stored, and are read when the server is back
    }
  }
  watching = false;
}
