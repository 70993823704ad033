// The fields that figures are filtered and counted by. An address holds a filter as is.FIELD, from.FIELD and to.FIELD.

import { list } from "./api.js";
import { here } from "./session.js";
import { fileName, title, valueText } from "./words.js";

const BUILT_IN = { kind: "Kind", subkind: "Finer kind", label: "Label", predicted: "Predicted", document: "Document" };

export function fieldTitle(field) {
  if (field.startsWith("predicted.")) return `Predicted ${field.slice("predicted.".length)}`;
  return Object.hasOwn(BUILT_IN, field) ? BUILT_IN[field] : title(field.replace(/^metadata\./, ""));
}

export function valueTitle(field, value) {
  return field === "kind" || field === "subkind" ? title(value) : field === "document" ? fileName(value) : value;
}

/** The parts of an address that filter, each as its test, its field and its value. */
export function filterParts(params) {
  return [...params]
    .map(([name, value]) => [...(name.match(/^(is|from|to)\.(.+)/s)?.slice(1) ?? []), value])
    .filter((part) => part.length === 3);
}

export function conditions(params, except) {
  const parts = filterParts(params).filter(([, field]) => field !== except);
  return [...Map.groupBy(parts, ([test, field]) => `${test}.${field}`).values()].map((same) => {
    const [[test, field, text]] = same;
    if (test === "is") return { field, anyOf: { values: same.map((part) => ({ text: part[2] })) } };
    return { field, range: { [test === "from" ? "min" : "max"]: { text } } };
  });
}

/** Each metadata field but the places, under the name that a condition gives it. */
export async function metadataFields(signal) {
  const fields = await list("Figure/ListFields", here(), "fields", signal, 1000);
  const named = ({ name, type }) => [
    Object.hasOwn(BUILT_IN, name) || /^(predicted|metadata)\./.test(name) ? `metadata.${name}` : name,
    type,
  ];
  return [...new Map(fields.filter(({ type }) => type !== "place").map(named))].map(([name, type]) => ({ name, type }));
}

/** Rows of each field's value, or "" where figures lack it, and a count. */
export async function countBy(by, filter, signal, most = 1000) {
  const rows = await list("Figure/CountFigures", here({ by, filter }), "counts", signal, most);
  return rows.map(({ values, count }) => [...values.map(valueText), Number(count)]);
}

/** Each label that people have given, with its count. */
export async function labelCounts(signal) {
  return (await countBy(["label"], [], signal)).filter(([label]) => label);
}
