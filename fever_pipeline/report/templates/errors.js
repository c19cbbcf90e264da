// Only one page of cases is ever in the document, so a large run opens as fast as a small one.
const PAGE_SIZE = 50;
const byId = (id) => document.getElementById(id);
const cases = JSON.parse(byId("data").textContent);
let matching = [];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function side(heading, lines) {
  const items = lines.map((line) => element("li", "", line));
  return element("div", "", element("strong", "", heading), element("ul", "", ...items));
}

function card(each) {
  const other = each.other ? `; the other run: ${each.other}` : "";
  return element("article", "card",
    element("h3", "", each.claim),
    element("p", "soft", `id ${each.id}: ${each.causes.join("; ")}`),
    element("div", "sides",
      side(`Gold: ${each.gold}`, each.groups),
      side(`Predicted: ${each.predicted}${other}`, each.evidence)));
}

function showMore() {
  const list = byId("cases");
  const shown = list.childElementCount;
  list.append(...matching.slice(shown, shown + PAGE_SIZE).map(card));
  byId("count").textContent = `Showing ${list.childElementCount} of ${matching.length}`;
  byId("more").hidden = list.childElementCount >= matching.length;
}

function filter() {
  const cause = byId("cause").value;
  const words = byId("search").value.toLowerCase();
  matching = cases.filter((each) =>
    (!cause || each.causes.includes(cause)) && `${each.id} ${each.claim}`.toLowerCase().includes(words));
  byId("cases").replaceChildren();
  showMore();
}

const counts = new Map();
for (const cause of cases.flatMap((each) => each.causes)) counts.set(cause, (counts.get(cause) ?? 0) + 1);
for (const [cause, count] of [...counts].sort()) byId("cause").append(new Option(`${cause} (${count})`, cause));
byId("cause").addEventListener("change", filter);
byId("search").addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
filter();
