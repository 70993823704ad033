// Builds elements. A string always becomes a text node, so no text from the archive is ever read as HTML.

const PROPERTIES = new Set(["value", "checked", "selected"]);

/** `h("a.card.wide", {href, onclick}, ...children)`. The attributes may be left out, and `--name` sets a CSS variable. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  element.append(...nodes(children));
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (PROPERTIES.has(name)) element[name] = value;
    else if (name.startsWith("aria-") || typeof value !== "boolean") element.setAttribute(name, value);
    else element.toggleAttribute(name, value);
  }
  return element;
}

function nodes(children) {
  return children.flat(Infinity).filter((child) => child instanceof Node || (typeof child === "string" && child));
}

/** Replaces an element's children. The keyboard's focus passes to the new element of the same `data-key`. */
export function fill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...nodes(children));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return parent;
}

/** Like `fill`, but leaves alone the children that stay, so that a click on one is not lost. */
export function arrange(parent, children) {
  const staying = new Set(children);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  children.forEach(
    (child, index) => parent.children[index] === child || parent.insertBefore(child, parent.children[index]),
  );
}

export function button(selector, content, onclick, attributes = {}) {
  return h(`button${selector}`, { type: "button", onclick, ...attributes }, content);
}

export function form(selector, onsubmit, ...children) {
  const element = h(`form${selector}`, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onsubmit(new FormData(element));
  });
  return element;
}

export function field(label, control) {
  return h("label.field", h("span", label), control);
}

/** `options` are pairs of a value and its name. */
export function select(options, value, onchange, attributes = {}) {
  const choices = options.map(([own, name]) => h("option", { value: own }, name));
  return h("select", { value, onchange: (event) => onchange?.(event.target.value), ...attributes }, choices);
}

/** A row of buttons, of which one is pressed. */
export function segmented(label, options, value, onchange) {
  const choice = ([own, name]) =>
    button("", name, () => onchange(own), { "aria-pressed": own === value, "data-key": `${label} ${own}` });
  return h(".segmented", { role: "group", "aria-label": label }, options.map(choice));
}

/** A button that opens the browser's file chooser. */
export function filePicker(selector, content, onfiles, { label, ...attributes } = {}) {
  const input = h("input", { type: "file", hidden: true, ...attributes });
  input.addEventListener("change", () => {
    onfiles([...input.files]);
    input.value = "";
  });
  return [button(selector, content, () => input.click(), { "aria-label": label, title: label }), input];
}

/** Whether a key press is free to be a shortcut: it is not being typed, and no modifier makes it the browser's. */
export function isShortcut(event) {
  const typing = event.target.matches("input:not([type=checkbox]), select, textarea");
  return !(typing || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented);
}

export function hasDialog() {
  return Boolean(document.querySelector("dialog[open]"));
}
