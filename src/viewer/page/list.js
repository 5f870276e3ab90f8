
// The page of a folder: its failed runs, then the others with their last frames, then its other files.

function entryCard({ name, folder, picture, outcome, failed_inside }) {
  const label = folder ? `${name}/` : name;
  const preview = picture ? [element("img", { loading: "lazy", alt: "", src: toUrl(`${name}/${picture}`) })] : [];
  const card = element("a", { className: "card", href: toUrl(label) }, ...preview, label);
  const mark = outcome ?? (failed_inside > 0 && `${failed_inside} failed`);
  if (mark) card.append(element("span", { className: "mark" }, mark));
  card.classList.toggle("failed", hasFailed({ outcome, failed_inside }));
  return card;
}

const hasFailed = (entry) => entry.outcome === "failed" || entry.failed_inside > 0;
const rank = (entry) => (hasFailed(entry) ? 0 : entry.picture ? 1 : entry.folder ? 2 : 3);
const cards = data.entries.toSorted((a, b) => rank(a) - rank(b)).map(entryCard);
document.title = `${data.title} · Scree`;
document.body.append(
  element("header", {}, element("h1", {}, data.title), element("p", {}, counted(cards.length, "item"))),
  cards.reduce((list, card) => (list.append(card), list), element("div", { className: "runs" })),
);
