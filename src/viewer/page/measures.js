
// A card for each measure, with its plots and links to its files.
function measureCards(clock, run, files) {
  return run.measures.map(([name, plotsByTitle], index) => {
    const links = files[index].map((path) => element("a", { href: toUrl(path), download: "" }, path.split("/").at(-1)));
    const figures = Object.entries(plotsByTitle).flatMap(([title, byName]) => {
      const curves = Object.entries(byName).map(([name, points]) => ({ run, name, points }));
      return curves.length ? [plot(clock, title, Object.keys(byName), curves)] : [];
    });
    const body = figures.length
      ? element("div", { className: "figures" }, ...figures)
      : element("p", { className: "empty" }, "Its figures are in report.json.");
    const heading = element("div", { className: "bar" }, element("h2", {}, name), ...links);
    return element("section", { className: "card wide measure" }, heading, body);
  });
}
