function draw({ features, plain, noisy }) {
  const deepest = Math.max(plain.length, noisy.length);
  const SCORES = { training: _("training"), held_out: _("held out") };
  const floor = Math.min(0.9, Math.floor(10 * Math.min(...[...plain, ...noisy].map((t) => t.held_out))) / 10);
  const heightOf = (accuracy) => (accuracy - floor) / (1 - floor);
  let trees;

  const input = slider(_("Depth"), { min: 1, value: 1 }, update);
  const noise = html("input", { type: "checkbox", role: "switch", onchange: () => {
    const wasFull = input.valueAsNumber === trees.length;
    load();
    if (wasFull) input.value = trees.length;
    update();
  } });
  const depthText = html("b", { class: "depth" });
  const rows = html("tbody");
  const charts = [chart(140, _("Each feature's share at every depth")), chart(140, _("Accuracy at every depth"))];
  const frames = charts.map((each) => div("frame", each));
  const cursors = [svg("g"), svg("g")];
  const working = readout();

  // Both versions of the table share one axis, so the lines stay put when the switch is thrown.
  const xOf = (depth) => (depth - 1) / Math.max(1, deepest - 1);

  function lines(series) {
    const step = Math.ceil(deepest / 25) * (deepest > 8 ? 5 : 1);
    const ticks = [...Array(deepest + 1).keys()].filter((d) => d === 1 || (d > 1 && d % step === 0));
    return [
      ticks.map((depth) => label(depth, xOf(depth), 0, "middle", 0, 16)),
      series.map(({ values, colour, dashes = "none" }) =>
        curve(values.map((value, i) => [xOf(i + 1), value]), colour, { "stroke-dasharray": dashes })),
      endLabels(series.map(({ name, colour, values }) => ({ name, colour, x: xOf(values.length), y: values.at(-1) })), 0.1),
    ];
  }

  function load() {
    trees = noise.checked ? noisy : plain;
    input.max = trees.length;
    show(charts[0],
      [0, 0.5, 1].map((share) => gridline(share, share)),
      lines(trees[0].shares.map((_, f) => ({ ...features[f], values: trees.map((t) => t.shares[f]) }))),
      cursors[0]);
    show(charts[1],
      [floor, (floor + 1) / 2, 1].map((score) => gridline(Number(score.toFixed(2)), heightOf(score))),
      lines(Object.entries(SCORES).map(([key, name]) => ({
        name,
        colour: "currentColor",
        dashes: key === "training" ? "4 4" : "none",
        values: trees.map((tree) => heightOf(tree[key])),
      }))),
      cursors[1]);
  }

  function update() {
    const depth = input.valueAsNumber;
    const [tree, x] = [trees[depth - 1], xOf(depth)];
    const words = depth === trees.length ? _("{depth}, the full tree", { depth }) : `${depth}`;
    show(depthText, _("Depth {depth}", { depth: words }));
    input.setAttribute("aria-valuetext", words);
    show(rows, tree.shares.map((share, f) =>
      html("tr", {},
        html("th", { scope: "row" }, features[f].name),
        html("td", {}, div("measure",
          div("stack", html("span", { style: `width: ${percent(share)}; background: ${features[f].colour}` })),
          share.toFixed(3))),
        html("td", {}, tree.splits[f]))));
    show(cursors[0], rule("cursor", x, 0, x, 1), tree.shares.map((share, f) => dot(x, share, features[f].colour)));
    show(cursors[1], rule("cursor", x, 0, x, 1), Object.keys(SCORES).map((key) => dot(x, heightOf(tree[key]), "currentColor")));
    show(working, div("sum",
      span("term", inPieces(_("Training accuracy {score},"), { score: result(tree.training.toFixed(3)) })), " ",
      span("term", inPieces(_("held out {score}"), { score: result(tree.held_out.toFixed(3)) }))));
  }

  frames.forEach((frame) => dragToSlide(frame, input, (x) => 1 + x * (deepest - 1)));
  load();
  input.value = Math.min(4, trees.length);
  update();
  return [
    caption(_("Let the tree grow."), _("Slide the depth, then add a column that means nothing.")),
    div("row apart", depthText, html("label", { class: "chip" }, noise, _("Add noise"))),
    input,
    html("table", {},
      html("thead", {}, html("tr", {}, [_("feature"), _("share"), _("splits")].map((name) => html("th", { scope: "col" }, name)))),
      rows),
    working,
    div("columns",
      [_("Share, by depth"), _("Accuracy, by depth")].map((title, i) =>
        div("", div("heading", title), div("plot named", frames[i])))),
  ];
}
