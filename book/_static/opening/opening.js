// The first page's figure, which stands in for its still. FEATURES, from shares.js, has each
// feature's share at depth 1, 2 and so on. `_` is Sphinx's.

document.addEventListener("DOMContentLoaded", () => {
  const still = document.querySelector(".bd-article img[src$='fare-passes-sex.svg']");
  if (!still) return;
  const deepest = FEATURES[0].shares.length;

  function fill(element, attributes = {}, ...children) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.replaceChildren(...children.flat(Infinity));
    return element;
  }
  const html = (tag, ...rest) => fill(document.createElement(tag), ...rest);
  const svg = (tag, ...rest) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);
  const percent = (fraction) => `${100 * fraction}%`;
  const coloured = ({ colour }) => ({ style: `--colour: ${colour}` });
  const xOf = (depth) => (depth - 1) / (deepest - 1);
  const label = (text, x, y, attributes) => svg("text", { x: percent(x), y: percent(1 - y), ...attributes }, text);
  const ranked = (depth) => [...FEATURES].sort((a, b) => b.shares[depth - 1] - a.shares[depth - 1]);

  const input = html("input", { type: "range", min: 1, max: deepest, value: 2 });
  const verdict = html("p", { class: "verdict", role: "status" });
  const bars = FEATURES.map(() => html("div"));
  const chart = svg("svg", { role: "img", "aria-label": still.alt });

  const line = (shares, name = "") =>
    svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
      svg("polyline", { class: name, points: shares.map((share, n) => [xOf(n + 1), 1 - share]).join(" ") }));

  function drawChart(depth) {
    const [leader] = ranked(deepest);
    fill(chart, {},
      [0, 0.5, 1].map((y) => [
        svg("line", { x2: "100%", y1: percent(1 - y), y2: percent(1 - y) }),
        label(percent(y), 0, y, { dx: -8, dy: 4, "text-anchor": "end" }),
      ]),
      [...Array(deepest).keys()].map((n) => n + 1).filter((d) => d === 1 || d % 5 === 0)
        .map((d) => label(d, xOf(d), 0, { dy: 19, "text-anchor": "middle" })),
      FEATURES.map((feature) => svg("g", coloured(feature),
        line(feature.shares, "ahead"),
        line(feature.shares.slice(0, depth)),
        svg("circle", { cx: percent(xOf(depth)), cy: percent(1 - feature.shares[depth - 1]), r: 5.5 }),
        label(feature.name, 1, feature.shares.at(-1), { dx: 9, dy: feature === leader ? 0 : 7 }))));
  }

  function update() {
    const depth = input.valueAsNumber;
    const order = ranked(depth);
    const values = { depth, feature: html("b", coloured(order[0]), order[0].name) };
    const pieces = _("At depth {depth}, the tree says {feature}.").split(/\{(\w+)\}/);
    fill(verdict, {}, pieces.map((piece, n) => (n % 2 ? values[piece] : piece)));
    input.style.setProperty("--reached", percent(xOf(depth)));
    FEATURES.forEach((feature, n) => {
      const share = feature.shares[depth - 1];
      const style = `--colour: ${feature.colour}; --rank: ${order.indexOf(feature)}; --share: ${percent(share)}`;
      fill(bars[n], { style }, html("b", {}, feature.name), " ", html("span", {}, `${(100 * share).toFixed(1)}%`));
    });
    drawChart(depth);
  }

  const view = (heading, name, ...parts) =>
    html("div", {}, html("div", { class: "heading" }, heading), html("div", { class: name }, parts));
  input.oninput = update;
  update();
  still.closest("p").before(html("div", { class: "opening" },
    verdict,
    html("label", {}, _("Slide to let the tree grow deeper."), input),
    html("div", { class: "views" },
      view(_("Share of the importance"), "ranking", bars),
      view(_("The same, at every depth"), "lines", chart))));
});
