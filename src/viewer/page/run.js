
// Puts the page of a run, or of a failed check, together.

function unpack(digest, title, isBaseline) {
  const events = digest.events.map(([step, time, type, a, b, speed, depth, point]) => {
    return { step, time, type, a, b, speed, depth, point, change: "", words: `${type} ${a} ${b}`.toLowerCase() };
  });
  return { ...digest, events, shown: events, title, isBaseline };
}

function showHeading(run) {
  const endings = { at_rest: "stopped at rest", interrupted: "interrupted", failed: "failed" };
  const facts = [
    `${counted(run.steps, "step")} (${short(run.steps * run.dt, 6)} s)`,
    run.particles && counted(run.particles, "particle"),
    run.objects && counted(run.objects, "object"),
    counted(run.events.length, "event"),
    endings[run.stopped] ?? (!run.finished && "unfinished"),
  ];
  document.title = `${run.scene} · Scree`;
  byId("title").textContent = run.scene;
  byId("facts").textContent = facts.filter(Boolean).join(" · ");
}

function showFailure({ messages, images }) {
  byId("failure").hidden = byId("changes").hidden = false;
  byId("messages").append(...messages.map((message) => element("li", {}, message)));
  byId("images").hidden = !images.length;
  for (const pair of images) {
    const figures = ["baseline", "new", "difference"].filter((kind) => pair[kind]).map((kind) => {
      const picture = element("a", { href: toUrl(pair[kind]) }, element("img", { src: toUrl(pair[kind]), alt: kind }));
      return element("figure", {}, picture, element("figcaption", {}, kind));
    });
    byId("images").append(element("h2", {}, pair.title), element("div", { className: "pictures" }, ...figures));
  }
}

function main() {
  const run = unpack(data.run, "New run", false);
  const runs = data.failure ? [unpack(data.failure.baseline, "Baseline", true), run] : [run];
  const clock = new Clock(run.dt, Math.max(...runs.map(({ steps, dt }) => Math.round((steps * dt) / run.dt))));
  showHeading(run);
  if (data.failure) {
    runs.forEach(({ events }, side) => events.forEach((event, index) => (event.change = data.failure.marks[side][index])));
    showFailure(data.failure);
  }
  setUpPlayer(clock, data.frames, data.cameras);
  const lanes = timeline(clock, runs);
  const tables = runs.map((each) => eventTable(clock, each, runs.length > 1));
  byId("timeline").append(lanes);
  byId("plots").append(...plots(clock, runs));
  byId("events").before(...measureCards(clock, run, data.measure_files));
  byId("tables").append(...tables);

  function search() {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const onlyChanges = byId("only-changes").checked;
    const matches = (event) => words.every((word) => event.words.includes(word)) && (!onlyChanges || event.change);
    runs.forEach((each) => (each.shown = each.events.filter(matches)));
    tables.forEach((table) => table.refresh());
    lanes.repaint();
  }
  byId("search").oninput = byId("only-changes").onchange = search;
  search();
  // A failed check keeps one frame, of the moment that it went wrong.
  clock.set(data.frames[0]?.[1] ?? 0);
}

main();
