// The cover has the first page's lines: each feature's share, as the tree grows deeper.
document.addEventListener("DOMContentLoaded", () => {
  const cover = document.querySelector("header svg");
  const draw = (tag, attributes) => {
    const shape = cover.appendChild(document.createElementNS(cover.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    return shape;
  };
  for (const { name, colour, shares } of FEATURES) {
    const points = shares.map((share, n) => [24 + (146 * n) / (shares.length - 1), 127 - 124 * share]);
    const tint = `color-mix(in srgb, ${colour} 75%, white)`;
    draw("polyline", { points: points.join(" "), style: `stroke: ${tint}` });
    for (const [cx, cy] of points) draw("circle", { cx, cy, r: 1.5, style: `fill: ${tint}` });
    const [x, y] = points.at(-1);
    draw("text", { x: x + 4, y: y + 1.6, style: `fill: ${tint}` }).textContent = name;
  }
});
