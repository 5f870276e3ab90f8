
// The page of a folder: its runs with their last frames, then its other files.

function entryCard({ name, folder, picture }) {
  const label = folder ? `${name}/` : name;
  const preview = picture ? [element("img", { loading: "lazy", alt: "", src: toUrl(`${name}/${picture}`) })] : [];
  return element("a", { className: "card", href: toUrl(label) }, ...preview, label);
}

const rank = (entry) => (entry.picture ? 0 : entry.folder ? 1 : 2);
const cards = data.entries.toSorted((a, b) => rank(a) - rank(b)).map(entryCard);
document.title = `${data.title} · Scree`;
document.body.append(
  element("header", {}, element("h1", {}, data.title), element("p", {}, counted(cards.length, "item"))),
  cards.reduce((list, card) => (list.append(card), list), element("div", { className: "runs" })),
);
