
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

function showFailure({ title, messages, advice, images }) {
  document.title = `Failed: ${document.title}`;
  byId("failure").hidden = false;
  byId("failure-title").textContent = title;
  byId("advice").textContent = advice;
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

// What to try when the search and the filter leave none of the events.
function searchHint(runs, words, onlyChanges) {
  const events = runs.flatMap((run) => run.events);
  const quoted = (list) => list.map((word) => `“${word}”`).join(", ");
  const unknown = words.filter((word) => !events.some((event) => event.words.includes(word)));
  if (unknown.length) {
    const MAX_NAMES = 8;
    const types = [...new Set(events.map((event) => event.type))];
    const names = [...new Set(events.flatMap((event) => [event.a, event.b]))];
    const someNames = names.slice(0, MAX_NAMES).join(", ") + (names.length > MAX_NAMES ? ", …" : "");
    return `No event matches ${quoted(unknown)}. Search for a type (${types.join(", ")}) or a name (${someNames}).`;
  }
  if (onlyChanges && events.some((event) => words.every((word) => event.words.includes(word)))) {
    return `No ${words.length ? "matching " : ""}event has changed. Untick “only changes” to see the others.`;
  }
  return `No event matches all of ${quoted(words)}. Leave out a word.`;
}

function main() {
  const run = unpack(data.run, "New run", false);
  const baseline = data.failure?.baseline;
  const runs = baseline ? [unpack(baseline.run, "Baseline", true), run] : [run];
  const clock = new Clock(run.dt, Math.max(...runs.map(({ steps, dt }) => Math.round((steps * dt) / run.dt))));
  showHeading(run);
  if (data.failure) showFailure(data.failure);
  if (baseline) {
    runs.forEach(({ events }, side) => events.forEach((event, index) => (event.change = baseline.marks[side][index])));
    byId("changes").hidden = false;
  }
  setUpPlayer(clock, data.frames, data.cameras);
  const lanes = timeline(clock, runs);
  const tables = runs.map((each) => eventTable(clock, each, runs.length > 1));
  byId("timeline").append(lanes);
  byId("plots").append(...plots(clock, runs));
  byId("events").before(...measureCards(clock, run, data.measure_files));
  byId("tables").append(...tables);

  function search() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const onlyChanges = byId("only-changes").checked;
    const matches = (event) => words.every((word) => event.words.includes(word)) && (!onlyChanges || event.change);
    runs.forEach((each) => (each.shown = each.events.filter(matches)));
    const isFruitless = runs.some((each) => each.events.length) && !runs.some((each) => each.shown.length);
    byId("no-match").hidden = !isFruitless;
    byId("no-match").textContent = isFruitless ? searchHint(runs, words, onlyChanges) : "";
    tables.forEach((table) => table.refresh());
    lanes.repaint();
  }
  byId("search").oninput = byId("only-changes").onchange = search;
  const rememberedStep = rememberControls(clock);
  search();
  clock.set(rememberedStep ?? data.failure?.step ?? data.frames[0]?.[1] ?? 0);
}

main();
