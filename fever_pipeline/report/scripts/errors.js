// The score page's list of errors.
const { cases, names } = JSON.parse(byId("data").textContent);

function side(name, { verdict, evidence }) {
  const items = evidence.map((line) => element("li", "", line));
  return element("div", "", element("strong", "", `${name}: ${verdict}`), element("ul", "", ...items));
}

function errorCard(each) {
  const sides = [side("Gold", each.gold), side(each.other_run ? names[0] : "Predicted", each.this_run)];
  if (each.other_run) sides.push(side(names[1], each.other_run));
  const stage = each.lost_by ? `. Lost by the ${each.lost_by}` : "";
  return element("article", "card",
    element("h3", "", each.claim),
    element("p", "soft", `id ${each.id}: ${each.causes.join("; ")}${stage}.`),
    element("div", "sides", ...sides));
}

list(cases, {
  pageSize: 50,
  choices: { cause: (each) => each.causes, label: (each) => [each.gold.verdict] },
  words: (each) => `${each.id} ${each.claim}`,
  draw: errorCard,
});
