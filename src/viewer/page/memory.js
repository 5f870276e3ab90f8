
// Sets the controls as the user left them, if the page is reached by Back or Forward, and returns the step shown then.
// A browser would put their values back without telling the script, so the controls have that turned off.
function rememberControls(clock) {
  const key = `scree ${location.pathname}`;
  const controls = { search: "value", "only-changes": "checked", camera: "selectedIndex", pace: "selectedIndex" };
  try {
    const storage = sessionStorage;
    addEventListener("pagehide", () => {
      const values = Object.entries(controls).map(([id, property]) => [id, byId(id)[property]]);
      storage.setItem(key, JSON.stringify({ step: clock.step, ...Object.fromEntries(values) }));
    });
    const isReturn = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
    const left = isReturn && JSON.parse(storage.getItem(key));
    if (!left) return undefined;
    for (const [id, property] of Object.entries(controls)) byId(id)[property] = left[id];
    return left.step;
  } catch {
    // A sandboxed page, as some CI services serve, has no storage. It starts afresh each time.
    return undefined;
  }
}
