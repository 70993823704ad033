// Carries out a command for each line of its input. tests/clients/drivers.py describes them.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";

import { Client, DocumentState, FailureCause, fromValue, type Hit, OutcropError, toValue } from "outcrop-client";
import { between, inBox, is, near, not } from "outcrop-client";
import { ClassificationService } from "outcrop-client/v1/classification";
import { DocumentService } from "outcrop-client/v1/documents";

const site = { latitude: -22.5, longitude: -40.5 };
const metadata = {
  basin: "Campos",
  year: 2019,
  depth: 2.5,
  cored: true,
  issued: { date: "2019-03-01" },
  logged: new Date("2019-03-01T12:00:00Z"),
  site,
};
const filter = [
  is("basin", "Santos", "Campos"),
  between("year", 2010, 2019),
  between("depth", 2.5, null),
  near("site", site, 10),
  inBox("site", { latitude: -23, longitude: -41 }, { latitude: -22, longitude: -40 }),
  not(is("cored", false)),
];

for (const plain of [...Object.values(metadata), 2n ** 60n, null]) assert.deepEqual(fromValue(toValue(plain)), plain);

let connected: Client | undefined;
let client: Client;
let signal: AbortSignal | undefined;

const label = (hit: Hit) => hit.figure?.captionLabel;

async function first<T>(count: string, items: AsyncIterable<T>, show: (item: T) => unknown): Promise<unknown[]> {
  const shown = [];
  for await (const item of items) if (shown.push(show(item)) === Number(count)) break;
  return shown;
}

async function run(command: string, ...words: string[]): Promise<unknown[]> {
  const [a = "", b = "", ...rest] = words;
  switch (command) {
    case "connect": {
      connected?.close();
      signal = undefined;
      const [address, key, ca, collection, attempts] = words.map((word) => word || undefined);
      client = connected = new Client({ address, key, ca, collection, attempts: Number(attempts) });
      return [];
    }
    case "reader":
      client = client.asReader(words);
      return [];
    case "deadline":
      signal = AbortSignal.timeout(Number(a));
      return [];
    case "upload":
      return [(await client.upload(a, b, { metadata, source: "report.pdf" })).revision];
    case "upload-bytes":
      return [(await client.upload(a, await readFile(b), { readers: rest, labels: ["core"], bulk: true })).revision];
    case "wait": {
      const { state, figureCount, sha256, failure } = await client.wait(a, { signal });
      return [DocumentState[state], figureCount, sha256, FailureCause[failure?.cause ?? 0]];
    }
    case "get":
      return [(await client.document(a, { signal })).revision];
    case "update":
      return [(await client.update(a, { ifRevision: BigInt(b), metadata: { basin: null }, readers: rest })).revision];
    case "delete":
      return [await client.delete(a)];
    case "search":
      return first(a, client.search({ text: b, filter }), label);
    case "search-image":
      return first(a, client.search({ image: b }), label);
    case "search-part":
      return first("0", client.search({ figureId: a, box: { x0: 0, y0: 0, x1: 0.5, y1: 1 } }), label);
    case "classify":
      return (await client.classify(a, { labels: words.slice(1) })).map((prediction) => prediction.label);
    case "documents":
      return first(a, client.documents(), (document) => document.id);
    case "figures":
      return first(a, client.figures({ filter }), (figure) => figure.captionLabel);
    case "changes":
    case "follow":
      return first(a, client.changes(b, { follow: command === "follow" }), (batch) => batch.cursor);
    case "train":
      return [(await client.call(ClassificationService.method.trainClassifier, { name: a })).job?.id];
    case "download":
      return first("0", client.stream(DocumentService.method.downloadDocument, { id: a }), (part) => part.chunk.length);
  }
  throw new Error(`no command ${command}`);
}

for await (const line of createInterface({ input: process.stdin })) {
  const [command = "", ...words] = line.split("\t");
  const reply = await run(command, ...words).then(
    (fields) => ["ok", ...fields],
    (error) => {
      if (error instanceof OutcropError) return [error.name.replace(/Error$/, ""), error.cause, error.message];
      return [error.name === "TimeoutError" ? "DeadlineExceeded" : "Other", "", error.message];
    },
  );
  console.log(reply.join("\t").replaceAll("\n", " "));
}
connected?.close();
