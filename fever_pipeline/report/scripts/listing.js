// A long list, of which only what was asked for is ever in the document.
const withoutAccents = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// `choices` gives an item's values for each of the page's selects, by id. `words` is what is searched.
function list(items, { pageSize, choices, words, draw, drawn }) {
  const ids = [...Object.keys(choices), "search"];
  const listed = byId("listed");
  let searched, matching;

  function showMore() {
    for (const item of matching.slice(listed.childElementCount, listed.childElementCount + pageSize)) {
      const node = listed.appendChild(draw(item));
      drawn?.(node);
    }
    byId("count").textContent = `Showing ${listed.childElementCount} of ${matching.length}`;
    byId("more").hidden = listed.childElementCount >= matching.length;
  }

  function filter() {
    const wanted = withoutAccents(byId("search").value.trim());
    if (wanted) searched ??= items.map((item) => withoutAccents(words(item)));
    const chosen = Object.entries(choices).map(([id, valuesOf]) => [byId(id).value, valuesOf]);
    matching = items.filter((item, at) =>
      (!wanted || searched[at].includes(wanted)) && chosen.every(([value, valuesOf]) => !value || valuesOf(item).includes(value)));
    listed.replaceChildren();
    showMore();
  }

  // The filters live in the address, so that they survive Back, a reload and a bookmark.
  function writeAddress() {
    history.replaceState(null, "", `#${new URLSearchParams(ids.map((id) => [id, byId(id).value]))}`);
    filter();
  }

  function readAddress() {
    if (location.hash && !location.hash.includes("=")) return writeAddress();
    const filters = new URLSearchParams(location.hash.slice(1));
    for (const id of ids) byId(id).value = filters.get(id) ?? "";
    filter();
  }

  for (const id of ids) byId(id).addEventListener("input", writeAddress);
  byId("more").addEventListener("click", showMore);
  addEventListener("hashchange", readAddress);
  readAddress();
}
