
// A run's events. Only the rows in sight exist, so that a hundred thousand scroll like ten.
function eventTable(clock, run, isCompared) {
  const [ROW, IN_SIGHT] = [26, 17];
  const columns = [
    ["time, s", (event) => short(event.time, 5)],
    ["step", (event) => String(event.step)],
    ["type", (event) => element("span", {}, swatch(EVENT_COLORS[event.type]), event.type)],
    ["a", (event) => event.a],
    ["b", (event) => event.b],
    ["speed, m/s", (event) => short(event.speed)],
    ...(isCompared
      ? [["change", (event) => event.change]]
      : [["depth, m", (event) => short(event.depth)], ["point, m", (event) => event.point.map((x) => short(x, 4)).join(", ")]]),
  ];
  const cell = (content) => element("span", { title: content.textContent ?? content }, content);
  const title = element("h3", {});
  const sheet = element("div", {});
  const rows = element("div", { className: "rows" }, sheet);
  const head = element("div", { className: "row head" }, ...columns.map(([name]) => cell(name)));
  const table = element("div", { className: isCompared ? "table compared" : "table" }, title, head, rows);

  function row(event, index) {
    const made = element("div", { className: "row" }, ...columns.map(([, content]) => cell(content(event))));
    made.classList.toggle("changed", Boolean(event.change));
    made.classList.toggle("now", event.step === clock.step);
    made.style.top = `${index * ROW}px`;
    made.onclick = () => {
      clock.jump(event.step);
      byId("player").scrollIntoView({ block: "nearest" });
    };
    return made;
  }

  function fill() {
    const first = Math.floor(rows.scrollTop / ROW);
    sheet.replaceChildren(...run.shown.slice(first, first + IN_SIGHT).map((event, index) => row(event, first + index)));
  }

  table.refresh = () => {
    const part = run.shown.length < run.events.length ? `${run.shown.length.toLocaleString("en")} of ` : "";
    title.textContent = `${isCompared ? run.title + ": " : ""}${part}${counted(run.events.length, "event")}`;
    head.hidden = !run.shown.length;
    sheet.style.height = `${run.shown.length * ROW}px`;
    rows.scrollTop = 0;
    fill();
  };
  rows.onscroll = fill;
  clock.listeners.push(fill);
  return table;
}
