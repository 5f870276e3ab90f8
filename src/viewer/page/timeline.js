
// A lane of marks for each kind of event; with a baseline, its marks lie in the upper half of each lane.
// It shows the events that the search leaves, and a click near a mark jumps to it.
function timeline(clock, runs) {
  const LANE = runs.length > 1 ? 22 : 16;
  const kinds = Object.keys(EVENT_COLORS).filter((kind) => runs.some((run) => run.events.some((e) => e.type === kind)));

  function paint({ pen, xOf, text, rule }) {
    kinds.forEach((kind, lane) => {
      text(kind, 64, (lane + 0.5) * LANE, "right");
      rule((lane + 1) * LANE - 1);
    });
    runs.forEach((run, half) => {
      const height = (LANE - 4) / runs.length;
      const drawn = new Set();
      pen.globalAlpha = run.isBaseline ? 0.5 : 1;
      for (const event of run.shown) {
        const [x, lane] = [Math.round(xOf(event.time)), kinds.indexOf(event.type)];
        if (drawn.has(x * 8 + lane)) continue;
        drawn.add(x * 8 + lane);
        pen.fillStyle = EVENT_COLORS[event.type];
        pen.fillRect(x - 1, lane * LANE + 1 + half * height, 2, height);
      }
    });
  }

  function pick(time, y, perPixel) {
    const kind = kinds[Math.floor(y / LANE)];
    const gap = (event) => Math.abs(event.time - time);
    const near = runs.flatMap((run) => run.shown.filter((event) => event.type === kind && gap(event) < 6 * perPixel));
    return near.length ? near.reduce((a, b) => (gap(b) < gap(a) ? b : a)).step : time / clock.dt;
  }

  return chart(clock, { height: kinds.length * LANE + 18, left: 72, paint, pick });
}
