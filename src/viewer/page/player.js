
// The frame, its buttons and the scrubber. Each of `frames` is [number, step].
function setUpPlayer(clock, frames, cameras) {
  const [image, play, scrubber, camera] = ["frame", "play", "scrubber", "camera"].map(byId);
  // The first frame that shows what has happened by this step.
  const current = () => Math.min(firstWhere(frames, ([, step]) => step >= clock.step), frames.length - 1);
  const urlOf = (index) => toUrl(`frames/${camera.value}${String(frames[index][0]).padStart(6, "0")}.png`);
  const advance = (by) => clock.jump(frames[Math.max(0, Math.min(frames.length - 1, current() + by))][1]);
  let timer = null;

  function show() {
    scrubber.value = clock.step;
    const [number, step] = frames[current()] ?? [];
    const place = !frames.length ? "" : ` · frame ${number}${step === clock.step ? "" : ` (of step ${step})`}`;
    byId("clock").textContent = `${short(clock.step * clock.dt, 6)} s · step ${clock.step}${place}`;
    // One load at a time, so that scrubbing over a slow link does not cancel every one.
    if (frames.length && image.complete && image.getAttribute("src") !== urlOf(current())) image.src = urlOf(current());
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function start() {
    pause();
    if (current() === frames.length - 1) clock.set(0);
    const realTime = ((frames.at(-1)[1] - frames[0][1]) * clock.dt) / Math.max(frames.length - 1, 1);
    const seconds = Math.max(1 / 60, Math.min(1 / 10, realTime)) / Number(byId("pace").value);
    play.textContent = "Pause";
    timer = setInterval(() => {
      if (current() === frames.length - 1) pause();
      else if (image.complete) clock.set(frames[current() + 1][1]);
      if (current() + 2 < frames.length) new Image().src = urlOf(current() + 2);
    }, 1000 * seconds);
  }

  camera.append(new Option("first camera", ""), ...cameras.map((name) => new Option(name, `${name}/`)));
  camera.hidden = !cameras.length;
  scrubber.max = clock.steps;
  scrubber.oninput = () => clock.jump(Number(scrubber.value));
  image.onload = image.onerror = camera.onchange = show;
  clock.onjump = pause;
  clock.listeners.push(show);
  if (!frames.length) {
    image.hidden = true;
    byId("no-frames").hidden = false;
    document.querySelector("main").classList.add("frameless");
  }
  if (frames.length < 2) {
    for (const id of ["play", "back", "forward", "pace"]) byId(id).hidden = true;
    return;
  }
  const actions = { " ": () => (timer ? pause() : start()), ArrowLeft: () => advance(-1), ArrowRight: () => advance(1) };
  [play.onclick, byId("back").onclick, byId("forward").onclick] = Object.values(actions);
  byId("pace").onchange = () => timer && start();
  document.onkeydown = (press) => {
    const isForControl = press.target.matches("#search, select, #only-changes") || (press.key === " " && press.target.matches("button"));
    if (!actions[press.key] || isForControl || press.altKey || press.ctrlKey || press.metaKey) return;
    press.preventDefault();
    actions[press.key]();
  };
}
