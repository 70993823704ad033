import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { isIPv4 } from "node:net";

import * as grpc from "@grpc/grpc-js";

import { errorOf } from "./errors.js";

const ADDRESS = /^(?:(https?):\/\/)?(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?\/?$/i;
const DEFAULT_PORTS: Record<string, string> = { http: "80", https: "443" };

/** Uses TLS unless the host is loopback and there is no `ca`. A scheme in front of the address decides otherwise. */
export function openChannel(address: string, ca: string | undefined): grpc.Client {
  const [, scheme = "", host, given] = ADDRESS.exec(address.toLowerCase()) ?? [];
  const port = given ?? DEFAULT_PORTS[scheme];
  if (!host || !port || Number(port) > 65535) {
    throw errorOf("INVALID_ARGUMENT", `"${address}" is no address. Write HOST:PORT, such as 127.0.0.1:7420.`);
  }
  const loopback = host === "localhost" || host === "[::1]" || (isIPv4(host) && host.startsWith("127."));
  const tls = scheme ? scheme === "https" : Boolean(ca) || !loopback;
  const credentials = tls ? grpc.credentials.createSsl(ca ? authorities(ca) : null) : grpc.credentials.createInsecure();
  return new grpc.Client(`dns:${host}:${port}`, credentials, {
    "grpc.max_receive_message_length": 256 << 20,
    // A server that restarts is found again within a second, not after gRPC's back-off of up to two minutes.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.keepalive_time_ms": 30_000, // a machine that has vanished closes no connection
    "grpc.enable_http_proxy": loopback ? 0 : 1,
    "grpc.service_config": JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }], methodConfig: [] }),
    "grpc.service_config_disable_resolution": 1,
  });
}

function authorities(path: string): Buffer {
  const pem = readFileSync(path);
  try {
    new X509Certificate(pem.toString());
  } catch {
    throw errorOf("INVALID_ARGUMENT", `${path} holds no PEM certificate.`);
  }
  return pem;
}
