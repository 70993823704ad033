// Line drawings on a grid of 24.

const PATHS = {
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.2v.3",
  box: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M11 4h2M11 20h2M4 11v2M20 11v2",
  chart: "M4 4v16h16M9 16v-5M13.5 16V7M18 16v-7",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6 6 18",
  document: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 16.5h6",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  edit: "M4 20l1-4.5L16 4.5 19.5 8l-11 11zM14 6.5l3.5 3.5",
  enlarge: "M14 4h6v6M20 4l-6.5 6.5M10 20H4v-6M4 20l6.5-6.5",
  filter: "M4 7h16M7 12h10M10 17h4",
  good: "M8 11v9H4v-9zM8 11l3.5-7.5c1.8 0 2.8 1.2 2.4 3L13.3 9.5H19c1 0 1.7.9 1.5 1.9l-1.4 7c-.2.9-1 1.6-2 1.6H8",
  bad: "M16 13V4h4v9zM16 13l-3.5 7.5c-1.8 0-2.8-1.2-2.4-3l.6-3H5c-1 0-1.7-.9-1.5-1.9l1.4-7c.2-.9 1-1.6 2-1.6h9.1",
  image: "M4 5h16v14H4zM4 16l4.5-4.5 4 4L15 13l5 4.5M15.5 9v.2",
  key: "M11 13a4.5 4.5 0 1 0-6.4 6.4A4.5 4.5 0 0 0 11 13l9-9M16.5 7.5l3 3",
  label: "M3.5 4.5h8l9 9-7.5 7.5-9.5-9zM8 9v.2",
  left: "m14.5 6-6 6 6 6",
  link: "M10 14a4 4 0 0 0 5.7 0l3.2-3.2a4 4 0 0 0-5.7-5.7l-1 1M14 10a4 4 0 0 0-5.7 0l-3.2 3.2a4 4 0 0 0 5.7 5.7l1-1",
  matrix: "M4 4h16v16H4zM4 9.3h16M4 14.7h16M9.3 4v16M14.7 4v16",
  retry: "M19 12a7 7 0 1 1-2.2-5.1L19 9M19 4.5V9h-4.5",
  right: "m9.5 6 6 6-6 6",
  search: "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15.5 15.5 20.5 20.5",
  similar: "M10 18H3.5V4.5h16V10M3.5 14l4-4 3 3M19.5 16a3.3 3.3 0 1 1-6.6 0 3.3 3.3 0 0 1 6.6 0M18.7 18.5l2.6 2.6",
  trash: "M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13M10.2 11v5.5M13.8 11v5.5",
  upload: "M12 16V5M7.5 9 12 4.5 16.5 9M5 15v5h14v-5",
};
const SVG = "http://www.w3.org/2000/svg";

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
