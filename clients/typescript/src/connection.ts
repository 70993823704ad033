import { setTimeout as sleep } from "node:timers/promises";

import {
  create,
  type DescMessage,
  type DescMethod,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { MethodOptions_IdempotencyLevel as Idempotency } from "@bufbuild/protobuf/wkt";
import * as grpc from "@grpc/grpc-js";

import { openChannel } from "./channel.js";
import { errorOf, OutcropError, translated } from "./errors.js";

export interface ConnectOptions {
  /** HOST:PORT. Default: OUTCROP_SERVER, or else 127.0.0.1:7420. */
  address?: string;
  /** An API key. Default: OUTCROP_KEY. */
  key?: string;
  /** A PEM file of the authorities that sign the server's certificate. Default: OUTCROP_TLS_CA, or the public ones. */
  ca?: string;
  /** Goes into each request that names none. Default: the one named "default". */
  collection?: string;
  /** How often a call is tried, where that is safe. Default: 8, which takes about 8 seconds. */
  attempts?: number;
}

export interface CallOptions {
  /** Ends the call, which throws the signal's reason. `AbortSignal.timeout(ms)` sets a deadline. */
  signal?: AbortSignal;
}

type Method<I, O, Kind> = DescMethod & { input: I; output: O; methodKind: Kind };
type Requests<I extends DescMessage> = Iterable<MessageInitShape<I>> | AsyncIterable<MessageInitShape<I>>;

/** Calls any method of the generated services, with the key, the reader's groups and the collection. */
export class Connection {
  readonly collection: string;
  readonly #channel: grpc.Client;
  readonly #headers: grpc.Metadata;
  readonly #attempts: number;

  /** Given another connection, it shares that one's channel. */
  constructor(options: ConnectOptions | Connection = {}) {
    this.collection = options.collection ?? "";
    if (options instanceof Connection) {
      this.#channel = options.#channel;
      this.#headers = options.#headers.clone();
      this.#attempts = options.#attempts;
      return;
    }
    const key = (options.key ?? process.env.OUTCROP_KEY ?? "").trim();
    if (/[^ -~]/.test(key)) throw errorOf("INVALID_ARGUMENT", "The key holds a character that no key has.");
    this.#headers = new grpc.Metadata();
    if (key) this.#headers.set("authorization", `Bearer ${key}`);
    this.#attempts = options.attempts ?? 8;
    const address = options.address || process.env.OUTCROP_SERVER || "127.0.0.1:7420";
    this.#channel = openChannel(address, options.ca ?? process.env.OUTCROP_TLS_CA);
  }

  /** The same connection, seeing only what a person in these groups may. An empty list is a person in no group. */
  asReader(groups: readonly string[]): this {
    const view = new (this.constructor as new (shared: Connection) => this)(this);
    view.#headers.set("outcrop-reader-groups", groups.map(encodeURIComponent).join(",") || ",");
    return view;
  }

  /** Closes the channel, for the views that `asReader` made too. */
  close(): void {
    this.#channel.close();
  }

  /** Makes a call that has one reply, again where that is safe. A stream of requests is made anew for each attempt. */
  call<I extends DescMessage, O extends DescMessage>(
    method: Method<I, O, "unary">,
    request: MessageInitShape<I>,
    options?: CallOptions,
  ): Promise<MessageShape<O>>;
  call<I extends DescMessage, O extends DescMessage>(
    method: Method<I, O, "client_streaming">,
    requests: () => Requests<I>,
    options?: CallOptions,
  ): Promise<MessageShape<O>>;
  async call(method: DescMethod, request: object, { signal }: CallOptions = {}): Promise<unknown> {
    for (let attempt = 1; ; attempt++) {
      try {
        const requests = typeof request === "function" ? request() : [request];
        let reply;
        for await (reply of this.#exchange(method, requests, signal));
        return reply;
      } catch (error) {
        if (!(attempt < this.#attempts && repeatable(method, error))) throw error;
      }
      const longest = Math.min(5000, 50 * 2 ** attempt);
      await sleep((longest * (1 + Math.random())) / 2, null, { signal }).catch(() => signal?.throwIfAborted());
    }
  }

  /** Makes a call that streams its replies. It is not repeated, and ends when the loop over it does. */
  stream<I extends DescMessage, O extends DescMessage>(
    method: Method<I, O, "server_streaming">,
    request: MessageInitShape<I>,
    options?: CallOptions,
  ): AsyncGenerator<MessageShape<O>, void>;
  stream<I extends DescMessage, O extends DescMessage>(
    method: Method<I, O, "bidi_streaming">,
    requests: Requests<I>,
    options?: CallOptions,
  ): AsyncGenerator<MessageShape<O>, void>;
  stream(method: DescMethod, request: object, { signal }: CallOptions = {}): AsyncGenerator<unknown, void> {
    const requests = method.methodKind === "bidi_streaming" ? request : [request];
    return this.#exchange(method, requests as Requests<DescMessage>, signal);
  }

  /** On the wire, every kind of call is a stream in both directions. */
  async *#exchange(method: DescMethod, requests: Requests<DescMessage>, signal?: AbortSignal) {
    signal?.throwIfAborted();
    const call = this.#channel.makeBidiStreamRequest(
      `/${method.parent.typeName}/${method.name}`,
      (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
      (bytes) => fromBinary(method.output, bytes),
      this.#headers.clone(),
    );
    const cancel = () => call.cancel();
    const failures: unknown[] = [];
    call.on("error", () => {}); // a cancelled call reports one after the loop below has ended
    signal?.addEventListener("abort", cancel);
    send(call, requests, (request) => this.#encoded(method.input, request)).catch((error) => {
      failures.push(error);
      cancel(); // ending the stream would tell the server that it has all
    });
    try {
      yield* call;
    } catch (error) {
      signal?.throwIfAborted();
      throw failures[0] ?? translated(error as grpc.ServiceError);
    } finally {
      signal?.removeEventListener("abort", cancel);
      cancel();
    }
  }

  #encoded(type: DescMessage, request: Record<string, unknown>): Uint8Array {
    const named = type.field.collection && !request.collection ? { ...request, collection: this.collection } : request;
    return toBinary(type, create(type, named));
  }
}

/** Reads a request only when the one before it is sent, so that a file is never in memory as a whole. */
async function send<T>(
  call: grpc.ClientDuplexStream<Uint8Array, unknown>,
  requests: Iterable<T> | AsyncIterable<T>,
  encode: (request: T) => Uint8Array,
): Promise<void> {
  const ended = new Promise((resolve) => call.once("status", () => resolve("ended")));
  for await (const request of requests) {
    const sent = new Promise((resolve) => call.write(encode(request), resolve));
    if ((await Promise.race([ended, sent])) === "ended") return;
  }
  call.end();
}

function repeatable(method: DescMethod, error: unknown): boolean {
  if (!(error instanceof OutcropError)) return false;
  if (error.code === "UNAVAILABLE") return method.idempotency !== Idempotency.IDEMPOTENCY_UNKNOWN;
  return error.code === "RESOURCE_EXHAUSTED" && error.cause === "overloaded";
}
