// The filters beside the results. Each counts the figures that pass all the others.

import { button, fill, form, h } from "../dom.js";
import { conditions, countBy, fieldTitle, metadataFields, valueTitle } from "../fields.js";
import { icon } from "../icons.js";
import { changed, go, route } from "../route.js";
import { load } from "../states.js";
import { number } from "../words.js";

const FIRST_VALUES = 7;
const MOST_VALUES = 100;
const OPEN_FIELDS = 6;

/** `view` remembers, between searches, which facets are open and which show all their values. */
export async function facets(collection, params, view, signal) {
  const own = ["kind", "label", ...Object.keys(collection.activeClassifiers).map((name) => `predicted.${name}`)];
  const fields = [...own.map((name) => ({ name, type: "text" })), ...(await metadataFields(signal))];
  return Promise.all(
    fields.map(async (field, index) => {
      const inUse = ["is", "from", "to"].some((test) => params.has(`${test}.${field.name}`));
      const open = inUse || (view.open.get(field.name) ?? index < own.length + OPEN_FIELDS);
      const content = () =>
        (field.type === "number" || field.type === "time" ? range : choices)(field, params, view, signal);
      const first = open && (await content());
      if (open && !first) return null;
      const none = h("p.muted", "No figure here has it.");
      const body = h(".facet-body", first);
      const facet = h(
        "details.facet",
        { open },
        h("summary", { "data-key": `facet ${field.name}` }, fieldTitle(field.name)),
        body,
      );
      facet.addEventListener("toggle", () => {
        view.open.set(field.name, facet.open);
        if (facet.open && !body.hasChildNodes()) load(body, signal, async () => (await content()) || none, null);
      });
      return facet;
    }),
  );
}

async function choices({ name }, params, view, signal) {
  const chosen = params.getAll(`is.${name}`);
  const counts = new Map([
    ...chosen.map((value) => [value, 0]),
    ...(await countBy([name], conditions(params, name), signal)),
  ]);
  const rows = [...counts].filter(([value]) => value).sort((a, b) => b[1] - a[1]);
  if (!rows.length) return null;
  const toggle = (value) => {
    const now = route.params.getAll(`is.${name}`);
    go(changed({ [`is.${name}`]: now.includes(value) ? now.filter((other) => other !== value) : [...now, value] }));
  };
  const row = ([value, count]) => {
    const box = h("input", {
      type: "checkbox",
      checked: chosen.includes(value),
      onchange: () => toggle(value),
      "data-key": `${name}=${value}`,
    });
    return h("label.check", box, h("span", { title: value }, valueTitle(name, value)), h("span.count", number(count)));
  };
  const values = h("div");
  const draw = (sought = "") => {
    const all = view.whole.has(name) || rows.length <= FIRST_VALUES + 1;
    const found = rows.filter(([value]) => value.toLowerCase().includes(sought.toLowerCase()));
    const shown = found.filter(
      ([value], index) => index < (all ? MOST_VALUES : FIRST_VALUES) || chosen.includes(value),
    );
    const more = () => {
      view.whole.add(name);
      draw(sought);
      values.querySelectorAll("input")[FIRST_VALUES]?.focus();
    };
    fill(
      values,
      shown.map(row),
      !all &&
        shown.length < found.length &&
        button(".text-button", `${number(found.length - shown.length)} more`, more),
    );
  };
  draw();
  if (rows.length <= 3 * FIRST_VALUES) return values;
  // Enter takes the typed value itself, which a long list may not reach.
  const finder = h("input", {
    name: "value",
    placeholder: "Find",
    required: true,
    "aria-label": `Find in ${fieldTitle(name)}`,
    oninput: () => draw(finder.value),
  });
  return [form("", (data) => toggle(data.get("value")), finder), values];
}

async function range({ name, type }, params, view, signal) {
  const rows = await countBy([type === "time" ? `${name}:year` : name], conditions(params, name), signal);
  const values = rows.map(([value]) => value).filter(Boolean);
  const end = (test, placeholder) => {
    const attributes = {
      name: test,
      placeholder,
      value: params.get(`${test}.${name}`) ?? "",
      "data-key": `${test}.${name}`,
    };
    return h("input", { ...attributes, "aria-label": `${fieldTitle(name)} ${test}` });
  };
  const apply = (data) =>
    go(changed({ [`from.${name}`]: data.get("from").trim(), [`to.${name}`]: data.get("to").trim() }));
  const submit = h(
    "button.icon-button",
    { "aria-label": `Apply ${fieldTitle(name)}`, title: "Apply", "data-key": `apply ${name}` },
    icon("right"),
  );
  return form(
    ".range",
    apply,
    end("from", values[0]),
    "to",
    end("to", rows.length < 1000 ? values.at(-1) : ""),
    submit,
  );
}
