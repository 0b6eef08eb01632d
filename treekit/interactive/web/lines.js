function draw({ title, xlabel, ylabel, xticks, yticks, lines, steps }) {
  const DASHES = ["none", "7 4", "2 4", "10 4 2 4"];
  const input = slider(title, { min: 0, max: steps.length - 1, value: 0 }, update);
  const setting = html("b");
  const plot = chart(240, `${ylabel}, against ${xlabel}`);
  const working = readout();

  function update() {
    const { name, xs, ys, ends } = steps[input.valueAsNumber];
    show(setting, name);
    input.setAttribute("aria-valuetext", name);
    show(plot,
      yticks.map(([text, y]) => gridline(text, y)),
      xticks.map(([text, x]) => label(text, x, 0, "middle", 0, 18)),
      label(xlabel, 0.5, 0, "middle", 0, 36),
      lines.map(({ colour }, n) =>
        curve(xs.map((x, i) => [x, ys[n][i]]), colour, { "stroke-dasharray": DASHES[n], style: "stroke-width: 2.5" })),
      endLabels(lines.map((line, n) => ({ ...line, x: 1, y: ys[n].at(-1) })), 0.06));
    show(working, div("muted", "Where each line ends"),
      div("row apart", lines.map((line, n) => span("term", swatch(line.colour), line.name, " ", result(ends[n])))));
  }

  update();
  return [
    caption(`${title}.`, "Move the slider."),
    setting,
    input,
    div("heading", ylabel),
    html("div", { class: "plot named", style: "margin-bottom: 46px" }, plot),
    working,
  ];
}
