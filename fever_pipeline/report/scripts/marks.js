// A reader's marks: for each statement's key, a verdict of "fine" or "wrong", and a note.
function showMarks(review, marks) {
  const cards = new Map(all(".claim[data-key]", review).map((card) => [`#${card.id}`, card]));
  for (const card of cards.values()) {
    const { verdict = "", note = "" } = marks[card.dataset.key] ?? {};
    card.dataset.mark = verdict;
    for (const button of all("[data-verdict]", card)) button.setAttribute("aria-pressed", button.dataset.verdict === verdict);
    const field = card.querySelector("[data-note]");
    if (field.value !== note) field.value = note;
  }
  const verdictAt = (link) => cards.get(link)?.dataset.mark ?? "";
  for (const words of all(".marked a", review)) words.dataset.mark = verdictAt(words.hash);
  for (const tag of all(".by-you", review)) tag.textContent = verdictAt(tag.dataset.of).replace(/^\w/, "marked as $&");
  const counts = ["fine", "wrong"].map((verdict) => [verdict, all(`.claim[data-mark=${verdict}]`, review).length]);
  review.querySelector(".marks-tally")?.replaceChildren(
    counts.map(([verdict, count]) => (count ? `; ${count} marked as ${verdict}` : "")).join(""));
  showPosition(review);
}

// `current` gives the marks, and `changed` is told of each change.
function takeMarks(current, changed) {
  function mark(control, change) {
    const [marks, key] = [current(), control.closest(".claim").dataset.key];
    marks[key] = { verdict: "", note: "", ...marks[key], ...change };
    if (!marks[key].verdict && !marks[key].note) delete marks[key];
    if ("verdict" in change) showMarks(control.closest(".review"), marks);
    changed(key, marks[key], control.closest(".review"));
  }
  onClick("[data-verdict]", (button) =>
    mark(button, { verdict: button.getAttribute("aria-pressed") === "true" ? "" : button.dataset.verdict }));
  addEventListener("input", ({ target }) => target.matches("[data-note]") && mark(target, { note: target.value.toWellFormed() }));
}
