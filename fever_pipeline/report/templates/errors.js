// Only one page of cases is ever in the document, so a large run opens as fast as a small one.
const PAGE_SIZE = 50;
const cases = JSON.parse(byId("data").textContent);
let matching = [];

function side(name, { verdict, evidence }) {
  const items = evidence.map((line) => element("li", "", line));
  return element("div", "", element("strong", "", `${name}: ${verdict}`), element("ul", "", ...items));
}

function card(each) {
  const sides = [side("Gold", each.gold), side(each.other_run ? "This run" : "Predicted", each.this_run)];
  if (each.other_run) sides.push(side("The other run", each.other_run));
  const stage = each.lost_by ? `. Lost by the ${each.lost_by}` : "";
  return element("article", "card",
    element("h3", "", each.claim),
    element("p", "soft", `id ${each.id}: ${each.causes.join("; ")}${stage}.`),
    element("div", "sides", ...sides));
}

function show(count) {
  const list = byId("cases");
  while (list.childElementCount > count) list.lastChild.remove();
  for (const each of matching.slice(list.childElementCount, count)) list.append(card(each));
  byId("count").textContent = `Showing ${list.childElementCount} of ${matching.length}`;
  byId("more").hidden = list.childElementCount >= matching.length;
}

function filter() {
  const cause = byId("cause").value;
  const words = byId("search").value.toLowerCase();
  matching = cases.filter((each) =>
    (!cause || each.causes.includes(cause)) && `${each.id} ${each.claim}`.toLowerCase().includes(words));
  show(0);
  show(PAGE_SIZE);
}

// The filters live in the address, so that they survive Back, a reload and a bookmark.
function readAddress() {
  if (location.hash === "#errors") return writeAddress();
  const filters = new URLSearchParams(location.hash.slice(1));
  for (const id of ["cause", "search"]) byId(id).value = filters.get(id) ?? "";
  filter();
}

function writeAddress() {
  history.replaceState(null, "", `#${new URLSearchParams({ cause: byId("cause").value, search: byId("search").value })}`);
  filter();
}

byId("cause").addEventListener("change", writeAddress);
byId("search").addEventListener("input", writeAddress);
byId("more").addEventListener("click", () => show(byId("cases").childElementCount + PAGE_SIZE));
addEventListener("hashchange", readAddress);
addEventListener("beforeprint", () => {
  const shown = byId("cases").childElementCount;
  show(matching.length);
  addEventListener("afterprint", () => show(shown), { once: true });
});
readAddress();
