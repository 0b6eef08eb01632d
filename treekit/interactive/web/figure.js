// Shared by all the figures. Each figure's own script defines draw(data), which returns its parts.

let translations;

/** `text` in pieces, with a value for each {placeholder}. A value may be an element. */
const inPieces = (text, values) => text.split(/\{(\w+)\}/).map((part, i) => (i % 2 ? values[part] : part));
/** A message in the reader's language. */
const _ = (message, values) => {
  const text = translations[message] ?? message;
  return values ? inPieces(text, values).join("") : text;
};

/** Replace the stills in `host`. A shadow root keeps the page's styles, ids and MathJax out. */
function mount(host, draw, css, data, words) {
  if (host.shadowRoot) return;
  translations = words;
  const figure = html("figure", { part: "frame" }, draw(data));
  host.attachShadow({ mode: "open" }).append(html("style", {}, css), figure, html("slot"));
}

/** Strings among the children become text, never markup. */
function fill(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const html = (tag, ...rest) => fill(document.createElement(tag), ...rest);
const svg = (tag, ...rest) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);
const div = (name, ...children) => html("div", { class: name }, children);
const span = (name, ...children) => html("span", { class: name }, children);
const show = (element, ...children) => fill(element, {}, children);

const sum = (values) => values.reduce((a, b) => a + b, 0);
const percent = (fraction) => `${100 * fraction}%`;
const between = (items, separator) => items.flatMap((item, i) => (i ? [separator, item] : [item]));
const indexOfLargest = (values) => values.indexOf(Math.max(...values));

const caption = (title, hint) => html("figcaption", { part: "caption" }, html("b", {}, title), " ", span("muted", hint));
const swatch = (colour) => html("span", { class: "swatch", style: `background: ${colour}` });
const result = (text) => html("b", { class: "result" }, text);
/** A screen reader announces what is put here. */
const readout = () => html("div", { class: "readout", role: "status" });

const slider = (label, attributes, change) =>
  html("input", { type: "range", "aria-label": label, ...attributes, oninput: change });

/** A radio button for each feature, with a note after its name. */
function featurePicker(features, note, choose) {
  const inputs = features.map((_, i) =>
    html("input", { type: "radio", name: "feature", onchange: () => choose(i) }));
  const labels = features.map((feature, i) =>
    html("label", { class: "chip", style: `--colour: ${feature.colour}` },
      inputs[i], html("b", {}, feature.name), " ", span("muted", note(feature))));
  return [html("div", { class: "row", role: "radiogroup", "aria-label": _("Feature") }, labels), inputs];
}

/** parent − (left + right) = decrease, from three [rows, impurity] pairs. */
function decreaseSum(terms, decrease) {
  const [parent, left, right] = terms.map((term) => term.join(" × "));
  const parts = [parent, `− (${left}`, `+ ${right})`, ["= ", result(decrease)]];
  return div("sum", between(parts.map((part) => span("term", part)), " "));
}

// Charts are placed in fractions of their frame, so they fit any width while their text keeps its
// size. y runs upwards.

const chart = (height, label) => svg("svg", { height, role: "img", "aria-label": label });
const stretched = (...shapes) =>
  svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
    svg("g", { transform: "matrix(1 0 0 -1 0 1)" }, shapes));
const curve = (points, stroke, attributes) =>
  stretched(svg("polyline", { class: "curve", points: points.join(" "), stroke, ...attributes }));
const rule = (name, x1, y1, x2, y2) =>
  svg("line", { class: name, x1: percent(x1), y1: percent(1 - y1), x2: percent(x2), y2: percent(1 - y2) });
const dot = (x, y, colour, r = 5) =>
  svg("circle", { class: "dot", cx: percent(x), cy: percent(1 - y), r, fill: colour });
const label = (text, x, y, anchor, dx = 0, dy = 4) =>
  svg("text", { x: percent(x), y: percent(1 - y), "text-anchor": anchor, dx, dy }, text);
const gridline = (text, y) => [rule("grid", 0, y, 1, y), label(text, 0, y, "end", -6)];

/** Name the top five lines at their right ends, in their colours. Names that would collide are pushed apart. */
function endLabels(lines, gap) {
  const byEnd = [...lines].sort((a, b) => a.y - b.y).slice(-5);
  let height = -Infinity;
  return byEnd.map(({ name, colour, x, y }, i) => {
    height = Math.min(Math.max(y, height + gap), 1 + gap - gap * (byEnd.length - i));
    const letters = [...name];
    const short = letters.length > 9 ? `${letters.slice(0, 4).join("")}…${letters.slice(-4).join("")}` : name;
    return svg("g", { class: "end", style: `--colour: ${colour}` }, label(short, x, height, "start", 9));
  });
}

/** Let a press or a sideways drag on a chart move its slider. `valueAt` takes x from 0 to 1. */
function dragToSlide(frame, input, valueAt) {
  const move = (event) => {
    const { left, width } = frame.getBoundingClientRect();
    input.value = Math.round(valueAt((event.clientX - left) / width));
    input.dispatchEvent(new Event("input"));
  };
  frame.classList.add("draggable");
  frame.onclick = move; // a finger may be scrolling, so it acts only once it taps or moves sideways
  frame.onpointerdown = (event) => frame.setPointerCapture(event.pointerId);
  frame.onpointermove = (event) =>
    frame.hasPointerCapture(event.pointerId) &&
    Math.abs(event.movementX) >= Math.abs(event.movementY) &&
    move(event);
}
