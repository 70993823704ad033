// All that a view shows is in its address, after the `#`, which browsers keep out of servers' logs.

export const route = {
  get view() {
    return location.hash.slice(2).split("?")[0] || "search";
  },
  get params() {
    return new URLSearchParams(location.hash.split("?").slice(1).join("?"));
  },
};

/** The address of a view in the present collection. A list repeats its name, and an empty value is left out. */
export function link(view, values = {}, params = new URLSearchParams()) {
  for (const [name, value] of Object.entries({ collection: route.params.get("collection"), ...values })) {
    params.delete(name);
    for (const one of [value].flat()) if (one) params.append(name, one);
  }
  return `#/${view}${params.size ? "?" : ""}${params.toString().replaceAll("%2C", ",")}`;
}

/** The present address, with some values changed. */
export const changed = (values) => link(route.view, values, route.params);

export function go(address, { replace = false } = {}) {
  history[replace || address === location.hash ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new Event("hashchange"));
}

/** Shows the view again, although its address is the same. */
export const reload = () => dispatchEvent(new Event("viewstale"));
