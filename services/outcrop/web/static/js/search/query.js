// A search, as the address holds it.

import { call } from "../api.js";
import { conditions } from "../fields.js";
import { parseBox } from "../pictures.js";
import { changed, go, link, route } from "../route.js";
import { here } from "../session.js";

const PAGE = 60;
export const NO_EXAMPLE = { like: null, image: null, box: null, grain: null };

/** Dropped images stay in this tab, so an address can only name one. */
export const droppedImages = new Map();

export const ids = (params, name) => params.get(name)?.split(",") ?? [];
export const isQuery = (params) => ["q", "like", "image", "good"].some((name) => params.get(name));

export function searchByImage(file) {
  const name = Math.random().toString(36).slice(2, 10);
  droppedImages.set(name, file);
  go(searchFor({ image: name }));
}

/** The address of a new search by example, which keeps the filters of the present one. */
export function searchFor(example) {
  const values = { ...NO_EXAMPLE, q: null, good: null, bad: null, figure: null, match: null, ...example };
  return route.view === "search" ? changed(values) : link("search", values);
}

/** A page of hits. Without a query, the figures that pass the filters. */
export async function fetchHits(params, pageToken, signal) {
  const request = here({ filter: conditions(params), pageSize: PAGE, pageToken });
  if (!isQuery(params)) {
    const { figures, nextPageToken } = await call("Figure/ListFigures", request, signal);
    return { hits: figures.map((figure) => ({ figure, duplicateIds: [] })), nextPageToken };
  }
  const [x, y] = params.get("grain")?.split(",").map(Number) ?? [];
  const example = {
    figureId: params.get("like") ?? undefined,
    box: parseBox(params.get("box")),
    grain: params.has("grain") ? { x, y } : undefined,
  };
  const feedback = { goodFigureIds: ids(params, "good"), badFigureIds: ids(params, "bad") };
  const query = {
    ...request,
    ...feedback,
    text: params.get("q") ?? "",
    example,
    spaces: params.has("grain") ? [] : params.getAll("space"),
  };
  return call("Search/Search", query, signal, droppedImages.get(params.get("image")));
}
