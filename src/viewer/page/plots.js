
const CURVE_COLORS = [
  "#2f76cc", "#e8822a", "#1fa08a", "#8a5cc9", "#d4508f", "#8a6a50",
  "#c9a800", "#35b5d8", "#c8323c", "#6f9a1f", "#7c8698", "#b99be8",
];
// These curves come from the events, so they are known at every moment and not only at the samples.
const PAIRS = "Pairs of objects";

// How many pairs of objects touch, and how many are in sensors, as curves that step at each event.
function pairCurves(run) {
  const curves = { touching: [[0, 0]], "in sensors": [[0, 0]] };
  const effects = { begin: ["touching", 1], end: ["touching", -1], enter: ["in sensors", 1], exit: ["in sensors", -1] };
  for (const event of run.events.toSorted((a, b) => a.time - b.time)) {
    if (!effects[event.type]) continue;
    const [name, change] = effects[event.type];
    const count = curves[name].at(-1)[1];
    curves[name].push([event.time, count], [event.time, count + change]);
  }
  Object.values(curves).forEach((points) => points.push([run.steps * run.dt, points.at(-1)[1]]));
  return curves;
}

// A card for each plot that has something to show. A baseline's curves are dashed.
function plots(clock, runs) {
  runs.forEach((run) => (run.plots[PAIRS] = pairCurves(run)));
  const titles = new Set(runs.toReversed().flatMap((run) => Object.keys(run.plots)));
  return [...titles].flatMap((title) => {
    const all = runs.flatMap((run) => Object.entries(run.plots[title] ?? {}).map(([name, points]) => ({ run, name, points })));
    const names = [...new Set(all.filter(({ points }) => points.some(([, value]) => value > 0)).map(({ name }) => name))];
    const isLevel = all.every(({ points }) => points.every(([, value]) => value === points[0][1]));
    if (!names.length || (isLevel && title === "Particles")) return [];
    return [plot(clock, title, names, all.filter(({ name }) => names.includes(name)))];
  });
}

function plot(clock, title, names, curves) {
  const colorOf = (name) => CURVE_COLORS[names.indexOf(name) % CURVE_COLORS.length];
  // The axis always holds 0. A value is null where a sample lacks the figure.
  const values = curves.flatMap(({ points }) => points.map(([, value]) => value ?? 0));
  const low = 1.05 * values.reduce((least, value) => Math.min(least, value), 0);
  const high = 1.05 * values.reduce((most, value) => Math.max(most, value), 0) || (low < 0 ? 0 : 1);
  // Beside the plot's largest value, this is what rounding has left of 0.
  const isNoise = (value) => value !== null && Math.abs(value) < 1e-9 * (high - low);

  function paint({ pen, xOf, text, rule, bottom }) {
    const yOf = (value) => bottom - ((bottom - 6) * (value - low)) / (high - low);
    for (const value of ticks(low, high, 4)) {
      rule(Math.round(yOf(value)));
      text(short(value), 44, yOf(value), "right");
    }
    for (const { run, name, points } of curves) {
      Object.assign(pen, { strokeStyle: colorOf(name), lineWidth: 1.6, lineJoin: "round" });
      pen.setLineDash(run.isBaseline ? [4, 4] : []);
      pen.beginPath();
      points.forEach(([time, value], index) => {
        if (value === null) return;
        const [x, y] = [xOf(time), yOf(value)];
        // A piece starts with a short dash, so that a lone point between two gaps shows.
        if ((points[index - 1]?.[1] ?? null) === null) pen.moveTo(x - 1, y);
        pen.lineTo(x, y);
      });
      pen.stroke();
    }
  }

  const key = element("div", { className: "key" });
  const moment = element("span", { className: "moment" });
  const hasBaseline = curves.some(({ run }) => run.isBaseline);
  clock.listeners.push(() => {
    const readings = curves.filter(({ run }) => !run.isBaseline).map(({ name, points }) => {
      const reached = firstWhere(points, ([time]) => time > (clock.step + 0.5) * clock.dt) - 1;
      const [time, value] = points[reached] ?? [];
      const isEarlier = title !== PAIRS && time < (clock.step - 0.5) * clock.dt;
      return { name, value: isNoise(value) ? 0 : value, when: isEarlier ? `at ${short(time, 6)} s` : "" };
    });
    // A reading from an earlier sample says so: once if all are from one sample, and otherwise each for itself.
    const isOneSample = readings.every(({ when }) => when === readings[0].when);
    const entries = readings.map(({ name, value, when }) => {
      const words = [name, short(value, 4) || "–", !isOneSample && when];
      return element("span", {}, swatch(colorOf(name)), words.filter(Boolean).join(" "));
    });
    moment.textContent = (isOneSample && readings[0]?.when) || "";
    key.replaceChildren(...entries, hasBaseline ? "dashed: baseline" : "");
  });
  const heading = element("div", { className: "caption" }, element("h3", {}, title), moment);
  return element("section", { className: "card" }, heading, key, chart(clock, { height: 96, left: 50, paint }));
}
