import { open, readFile, stat } from "node:fs/promises";

import { create } from "@bufbuild/protobuf";

import { errorOf } from "./errors.js";
import { type Image, ImageSchema } from "./gen/outcrop/v1/resources_pb.js";

/** A path, or the file's bytes. */
export type FileInput = string | URL | Uint8Array;

const CHUNK_BYTES = 1 << 20;
const MAX_IMAGE_BYTES = 250_000_000;

/** A file that can be read again from its start. */
export interface Content {
  size: number;
  chunks(): AsyncIterable<Uint8Array>;
  close(): Promise<void>;
}

export async function openContent(file: FileInput): Promise<Content> {
  if (file instanceof Uint8Array) {
    return {
      size: file.length,
      async *chunks() {
        for (let start = 0; start < file.length; start += CHUNK_BYTES) yield file.subarray(start, start + CHUNK_BYTES);
      },
      async close() {},
    };
  }
  const size = await sizeOf(file);
  const handle = await open(file);
  return {
    size,
    async *chunks() {
      for (let position = 0; ; ) {
        const { buffer, bytesRead } = await handle.read({ buffer: Buffer.allocUnsafe(CHUNK_BYTES), position });
        if (!bytesRead) return;
        position += bytesRead;
        yield buffer.subarray(0, bytesRead);
      }
    },
    close: () => handle.close(),
  };
}

export async function imageOf(file: FileInput): Promise<Image> {
  const inMemory = file instanceof Uint8Array;
  if ((inMemory ? file.length : await sizeOf(file)) > MAX_IMAGE_BYTES) {
    throw errorOf("INVALID_ARGUMENT", "The image is over 250 MB. Upload it, and use its figure.", "over_limit");
  }
  return create(ImageSchema, { source: { case: "file", value: inMemory ? file : await readFile(file) } });
}

async function sizeOf(path: string | URL): Promise<number> {
  const found = await stat(path);
  if (!found.isFile()) throw errorOf("INVALID_ARGUMENT", `${path} is not a regular file.`);
  return found.size;
}
