// Numbers, names and values as people read them.

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const DAYS = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });

export const number = (value) => NUMBERS.format(Number(value));
export const percent = (share) => `${Math.round(100 * share)}%`;
export const day = (timestamp) => DAYS.format(new Date(timestamp));
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${Number(count) === 1 ? noun : plural}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** "well_log" as "Well log". */
export const title = (name) => sentence(name.replaceAll("_", " "));

export const kindOf = (figure) => title(figure.subkind || figure.kind);

/** The last part of a path. */
export const fileName = (source) => source.split(/[\\/]/).findLast(Boolean) ?? source;

export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, Number(bytes))) / 3));
  return `${number(Number(bytes) / 1000 ** power)} ${["bytes", "kB", "MB", "GB"][power]}`;
}

/** A metadata Value as text. Empty for one that holds nothing. */
export function valueText(value) {
  if (value?.location) return `${value.location.latitude}, ${value.location.longitude}`;
  return String(Object.values(value ?? {})[0] ?? "");
}
