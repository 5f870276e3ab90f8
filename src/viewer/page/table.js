
// A contact lies a hair off its surface, so a coordinate that is tiny beside the others stands for 0.
function pointInWords(point) {
  const least = 1e-6 * Math.hypot(...point);
  return point.map((x) => short(Math.abs(x) < least ? 0 : withoutNoise(x), 4)).join(", ");
}

// A run's events. Only the rows near those in sight exist, so that a hundred thousand scroll like ten.
// A row stays the same element for as long as it exists, or it would lose its focus and any click in progress.
function eventTable(clock, run, isCompared) {
  const IN_SIGHT = 17;
  // These rows lie beyond each edge, for Tab to go to.
  const SPARE = 3;
  const columns = [
    ["time", "time, s", (event) => short(event.time, 5)],
    ["step", "step", (event) => String(event.step)],
    ["type", "type", (event) => element("span", {}, swatch(EVENT_COLORS[event.type]), event.type)],
    ["a", "a", (event) => event.a],
    ["b", "b", (event) => event.b],
    ["speed", "speed, m/s", (event) => short(withoutNoise(event.speed))],
    ...(isCompared
      ? [["change", "change", (event) => event.change]]
      : [
          ["depth", "depth, m", (event) => short(withoutNoise(event.depth))],
          ["point", "point, m", (event) => pointInWords(event.point)],
        ]),
  ];
  const cell = (className, content) => element("span", { className, title: content.textContent ?? content }, content);
  const title = element("h3", {});
  const sheet = element("div", {});
  const rows = element("div", { className: "rows" }, sheet);
  const head = element("div", { className: "row head" }, ...columns.map(([kind, name]) => cell(kind, name)));
  const table = element("div", { className: isCompared ? "table compared" : "table" }, title, head, rows);
  const rowHeight = () => parseFloat(getComputedStyle(table).getPropertyValue("--row-height"));
  const existing = () => [...sheet.children];

  function row(index) {
    const event = run.shown[index];
    const cells = columns.map(([kind, , content]) => cell(kind, content(event)));
    const made = element("button", { className: "row", index }, ...cells);
    made.classList.toggle("changed", Boolean(event.change));
    made.style.top = `calc(${index} * var(--row-height))`;
    made.onclick = () => {
      clock.jump(event.step);
      byId("player").scrollIntoView({ block: "nearest" });
    };
    return made;
  }

  // Tab follows the order of the elements, so each goes in at its place.
  function ensureRow(index) {
    const next = existing().find((made) => made.index >= index);
    return next?.index === index ? next : sheet.insertBefore(row(index), next ?? null);
  }

  function markPresent() {
    existing().forEach((made) => made.classList.toggle("now", run.shown[made.index].step === clock.step));
  }

  function fill() {
    const top = Math.floor(rows.scrollTop / rowHeight());
    const first = Math.max(top - SPARE, 0);
    const end = Math.min(top + IN_SIGHT + SPARE, run.shown.length);
    const isWanted = (made) => (made.index >= first && made.index < end) || made === document.activeElement;
    existing().forEach((made) => isWanted(made) || made.remove());
    for (let index = first; index < end; index++) ensureRow(index);
    markPresent();
  }

  table.refresh = () => {
    const part = run.shown.length < run.events.length ? `${run.shown.length.toLocaleString("en")} of ` : "";
    title.textContent = `${isCompared ? run.title + ": " : ""}${part}${counted(run.events.length, "event")}`;
    head.hidden = !run.shown.length;
    sheet.replaceChildren();
    sheet.style.height = `calc(${run.shown.length} * var(--row-height))`;
    rows.scrollTop = 0;
    fill();
  };
  sheet.onkeydown = (press) => {
    const last = run.shown.length - 1;
    const index = { ArrowUp: press.target.index - 1, ArrowDown: press.target.index + 1, Home: 0, End: last }[press.key];
    if (index === undefined) return;
    press.preventDefault();
    ensureRow(Math.max(0, Math.min(last, index))).focus();
  };
  // Keys can come faster than the scroll events that they cause, so the focused row sees to its own neighbours.
  sheet.addEventListener("focusin", ({ target }) => {
    [target.index - 1, target.index + 1].filter((index) => run.shown[index]).forEach(ensureRow);
  });
  rows.onscroll = fill;
  new ResizeObserver(fill).observe(rows);
  clock.listeners.push(markPresent);
  return table;
}
