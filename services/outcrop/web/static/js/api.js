// Calls to the gateway, as docs/http.md describes them. The key travels only in a header.

const KEY = "outcrop-key";

export class ApiError extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export const key = {
  get: () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY),
  set: (secret, lasting) => (lasting ? localStorage : sessionStorage).setItem(KEY, secret),
  forget: () => [sessionStorage, localStorage].forEach((storage) => storage.removeItem(KEY)),
};

const authorization = () => (key.get() ? { authorization: `Bearer ${key.get()}` } : {});
const unreachable = () =>
  new ApiError({ code: "unavailable", message: "The server cannot be reached. Check that Outcrop is running." });

function address(method, request) {
  const path = `outcrop.v1.${method.replace("/", "Service/")}`;
  return request ? `${path}?${new URLSearchParams({ message: JSON.stringify(request) })}` : path;
}

function refusal(status, text) {
  if (status === 401) dispatchEvent(new Event("keyrefused"));
  try {
    return new ApiError(JSON.parse(text));
  } catch {
    return new ApiError({ code: "unknown", message: `The server answered with status ${status}.` });
  }
}

/** A connection that fails is told apart from a call that was abandoned. */
function connected(promise) {
  return promise.catch((error) => Promise.reject(error.name === "AbortError" ? error : unreachable()));
}

async function send(url, { headers, ...options }) {
  const response = await connected(fetch(url, { ...options, headers: { ...headers, ...authorization() } }));
  if (!response.ok) throw refusal(response.status, await connected(response.text()));
  return response;
}

function post(method, request, signal) {
  const headers = { "content-type": "application/json" };
  return send(address(method), { method: "POST", headers, body: JSON.stringify(request), signal });
}

/** `method` is such as "Search/Search". `image` is a file for the request's image. */
export async function call(method, request, signal, image) {
  const response = image
    ? send(address(method, request), { method: "PUT", body: image, signal })
    : post(method, request, signal);
  return connected((await response).json());
}

/** The items of a list's pages, until there are `most`. */
export async function list(method, request, items, signal, most = Infinity) {
  const found = [];
  let pageToken = "";
  do {
    const page = await call(method, { ...request, pageSize: 1000, pageToken }, signal);
    found.push(...page[items]);
    pageToken = page.nextPageToken;
  } while (pageToken && found.length < most);
  return found;
}

export async function* stream(method, request, signal) {
  const reader = (await post(method, request, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part; !(part = await connected(reader.read())).done;) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.error) throw new ApiError(message.error);
      yield message;
    }
  }
}

export async function file(method, request, signal) {
  return connected((await send(address(method, request), { signal })).blob());
}

/** Only XMLHttpRequest tells how much has been sent. */
export function upload(header, body, onprogress, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", address("Document/UploadDocument", header));
    for (const [name, value] of Object.entries(authorization())) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => onprogress(event.loaded / (event.total || 1));
    request.onload = () =>
      request.status === 200
        ? resolve(JSON.parse(request.response).document)
        : reject(refusal(request.status, request.response));
    request.onerror = () => reject(unreachable());
    request.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => request.abort());
    signal.throwIfAborted();
    request.send(body);
  });
}

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
