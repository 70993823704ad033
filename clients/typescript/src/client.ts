import { randomUUID } from "node:crypto";

import type { MessageInitShape } from "@bufbuild/protobuf";

import { type CallOptions, Connection } from "./connection.js";
import { errorOf } from "./errors.js";
import { type FileInput, imageOf, openContent } from "./files.js";
import { ClassificationService, type ClassifyRequest } from "./gen/outcrop/v1/classification_pb.js";
import {
  type Document,
  type DocumentChangesSchema,
  DocumentService,
  DocumentState,
  type ListChangesResponse,
} from "./gen/outcrop/v1/documents_pb.js";
import { FigureService } from "./gen/outcrop/v1/figures_pb.js";
import type { Box, Condition, Figure, Prediction } from "./gen/outcrop/v1/resources_pb.js";
import { type Hit, type SearchRequest, SearchService } from "./gen/outcrop/v1/search_pb.js";
import { type Plain, toValue } from "./values.js";

export interface WriteOptions extends CallOptions {
  /** A write that repeats one of the document's last 16 does nothing. Default: a new one, which its retries share. */
  requestId?: string;
  /** Throws SupersededError unless the document is at this revision; 0n if it must not exist. */
  ifRevision?: bigint;
}

/** What is left out stays as it is. */
export interface UpdateOptions extends WriteOptions {
  /** Null removes a field, and undefined leaves it. */
  metadata?: Record<string, Plain | null | undefined>;
  /** The groups that may see the document. An empty list opens it to everyone. */
  readers?: string[];
  /** For all of its figures. */
  labels?: string[];
}

export interface UploadOptions extends UpdateOptions {
  /** A path, file name or link to show people. Default: the id. */
  source?: string;
  /** Part of a large import, which single uploads overtake. */
  bulk?: boolean;
}

/** The fields of a SearchRequest, with the example in a shorter form if you like. */
export interface Query extends Partial<Omit<SearchRequest, "$typeName" | "$unknown">>, CallOptions {
  image?: FileInput;
  figureId?: string;
  /** A part of the image or figure. */
  box?: Pick<Box, "x0" | "y0" | "x1" | "y1">;
}

export type ClassifyOptions = Partial<Omit<ClassifyRequest, "$typeName" | "$unknown" | "image">> & CallOptions;

const documents = DocumentService.method;
const PAGE_SIZE = 1000;
const WAIT_SECONDS = 30;

/** One collection of an archive. Lists fetch a page when the loop over them reaches it. */
export class Client extends Connection {
  /** Adds or replaces a document. It returns once the file is stored, and before its figures are found. */
  async upload(id: string, file: FileInput, options: UploadOptions = {}): Promise<Document> {
    const { source, bulk } = options;
    const header = { collection: this.collection, id, source, bulk, changes: changes(options), options: once(options) };
    const content = await openContent(file);
    async function* requests() {
      yield { part: { case: "header", value: { ...header, sizeBytes: BigInt(content.size) } } } as const;
      for await (const value of content.chunks()) yield { part: { case: "chunk", value } } as const;
    }
    try {
      return (await this.call(documents.uploadDocument, requests, options)).document!;
    } finally {
      await content.close();
    }
  }

  /** Returns the document once it is READY, or has FAILED with a `failure`. */
  async wait(id: string, options?: CallOptions): Promise<Document> {
    for (;;) {
      const request = { ids: [id], waitSeconds: WAIT_SECONDS };
      const [document] = (await this.call(documents.batchGetDocuments, request, options)).documents;
      if (!document) throw errorOf("NOT_FOUND", `There is no document "${id}".`);
      if (document.state !== DocumentState.PENDING) return document;
    }
  }

  async document(id: string, options?: CallOptions): Promise<Document> {
    return (await this.call(documents.getDocument, { id }, options)).document!;
  }

  /** Changes metadata, readers or labels without an upload. */
  async update(id: string, options: UpdateOptions): Promise<Document> {
    const request = { id, changes: changes(options), options: once(options) };
    return (await this.call(documents.updateDocument, request, options)).document!;
  }

  /** Returns whether there was such a document. */
  async delete(id: string, options: WriteOptions = {}): Promise<boolean> {
    return (await this.call(documents.deleteDocument, { id, options: once(options) }, options)).existed;
  }

  /** By id. */
  async *documents({ state, ...options }: { state?: DocumentState } & CallOptions = {}): AsyncGenerator<Document> {
    const list = (pageToken: string) =>
      this.call(documents.listDocuments, { state, pageSize: PAGE_SIZE, pageToken }, options);
    for await (const page of pages(list)) yield* page.documents;
  }

  /** By document, in reading order. */
  async *figures({ filter, ...options }: { filter?: Condition[] } & CallOptions = {}): AsyncGenerator<Figure> {
    const list = (pageToken: string) =>
      this.call(FigureService.method.listFigures, { filter, pageSize: PAGE_SIZE, pageToken }, options);
    for await (const page of pages(list)) yield* page.figures;
  }

  /** The best first, as far as the 1,000th. Leave the loop when you have enough. */
  async *search({ image, figureId, box, signal, ...request }: Query): AsyncGenerator<Hit> {
    if ([image, figureId, request.example].filter((given) => given !== undefined).length > 1) {
      throw errorOf("INVALID_ARGUMENT", "Give one of image, figureId and example.");
    }
    let source;
    if (image !== undefined) source = { case: "image", value: await imageOf(image) } as const;
    if (figureId !== undefined) source = { case: "figureId", value: figureId } as const;
    if (box && !source) throw errorOf("INVALID_ARGUMENT", "A box is a part of an image or a figure: give one.");
    const example = source ? { source, box } : request.example;
    const list = (pageToken: string) =>
      this.call(SearchService.method.search, { ...request, example, pageToken }, { signal });
    for await (const page of pages(list, request.pageToken)) yield* page.hits;
  }

  /** The likeliest class first: among `labels` in plain words, a trained classifier's, or else the kinds. */
  async classify(image: FileInput, { signal, ...options }: ClassifyOptions = {}): Promise<Prediction[]> {
    const request = { ...options, image: await imageOf(image) };
    return (await this.call(ClassificationService.method.classify, request, { signal })).predictions;
  }

  /**
   * The changes since a cursor, a batch at a time. Keep a batch's `cursor` once you have dealt with it.
   * It ends when there is nothing new, or with `follow`, waits for more.
   */
  async *changes(cursor = "", options: { follow?: boolean } & CallOptions = {}): AsyncGenerator<ListChangesResponse> {
    for (;;) {
      const request = { cursor, waitSeconds: options.follow ? WAIT_SECONDS : 0 };
      const batch = await this.call(documents.listChanges, request, options);
      cursor = batch.cursor;
      if (batch.changes.length) yield batch;
      else if (!options.follow) return;
    }
  }
}

/** Every page of a list, given a function that fetches the page of a token. */
export async function* pages<Page extends { nextPageToken: string }>(
  list: (pageToken: string) => Promise<Page>,
  pageToken = "",
): AsyncGenerator<Page> {
  do {
    const page = await list(pageToken);
    pageToken = page.nextPageToken;
    yield page;
  } while (pageToken);
}

function changes({ metadata = {}, readers, labels }: UpdateOptions): MessageInitShape<typeof DocumentChangesSchema> {
  const given = Object.entries(metadata).filter((entry): entry is [string, Plain | null] => entry[1] !== undefined);
  return {
    metadata: Object.fromEntries(given.map(([name, plain]) => [name, toValue(plain)])),
    readers: readers && { groups: readers },
    labels: labels && [{ labels }],
  };
}

function once({ requestId, ifRevision }: WriteOptions) {
  return { requestId: requestId || randomUUID(), ifRevision };
}
