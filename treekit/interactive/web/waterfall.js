function draw({ rows }) {
  const HEIGHT = 38; // pixels from one line to the next
  const [picker, radios] = featurePicker(
    rows.map(({ name }) => ({ name, colour: "#7b8594" })), () => "", choose);
  picker.setAttribute("aria-label", "Row to explain");
  const lines = html("div", {
    class: "bars",
    style: `gap: 0 8px; line-height: 1.15; grid-auto-rows: minmax(${HEIGHT}px, auto); grid-template-columns: clamp(5.9em, 22%, 9em) 1fr auto`,
  });
  const working = readout();

  const box = (style) => html("span", { style: `position: absolute; ${style}` });
  const upright = (x, top, bottom) =>
    box(`left: ${percent(x)}; top: ${top}; bottom: ${bottom}; border-left: 1px solid #888`);
  const middle = "top: calc(50% - 10px); height: 20px";
  const mark = (x) => box(`${middle}; left: calc(${percent(x)} - 2px); width: 4px; background: currentColor`);

  /** A bar with a point at the end to which it leads. */
  function arrow(from, to, colour) {
    const [tail, neck, tip] = to < from ? ["100%", "min(8px, 100%)", "0"] : ["0", "max(100% - 8px, 0%)", "100%"];
    return box(`${middle}; left: ${percent(Math.min(from, to))}; width: ${percent(Math.abs(to - from))};
      background: ${colour}; clip-path: polygon(${tail} 0, ${neck} 0, ${tip} 50%, ${neck} 100%, ${tail} 100%)`);
  }

  const line = (name, value, ...shapes) => [
    span("name", name),
    html("div", { style: "position: relative; align-self: stretch", "aria-hidden": true }, shapes),
    html("span", { class: "figure", style: "min-width: 3em; white-space: nowrap" }, value),
  ];

  function choose(index) {
    const { name, steps, places, start, end, chance } = rows[index];
    radios[index].checked = true;
    show(lines,
      line("Base value", start, upright(places[0], "50%", 0), mark(places[0])),
      steps.map((step, i) =>
        line(step.label, step.value, upright(places[i], 0, "50%"), upright(places[i + 1], "50%", 0),
          arrow(places[i], places[i + 1], step.colour))),
      line(html("b", {}, "Prediction"), html("b", {}, end), upright(places.at(-1), 0, "50%"), mark(places.at(-1))));
    const terms = [start, ...steps.map(({ value }) => `${value[0]} ${value.slice(1)}`), ["= ", result(end)]];
    show(working,
      div("", html("b", {}, name)),
      div("sum", between(terms.map((term) => span("term", term)), " ")),
      div("muted", chance && `In log-odds. That is a chance of ${chance}. `, "Each term is rounded."));
  }

  choose(0);
  return [
    caption("One prediction, step by step.", "Choose whose to explain."),
    picker,
    div("heading", "A step to the right raises the prediction"),
    lines,
    working,
  ];
}
