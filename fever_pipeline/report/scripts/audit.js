// The audit page: its list of answers, and marks that become labelled rows.
const answers = all("noscript[data-outcome]");
const answerOf = (holder) => parsed(holder.textContent).firstElementChild;
// A mark's key follows from its answer and context, so it holds in a later audit of the same.
const STORED = "fever-mark ";
const marks = {};
const markedScopes = () => new Set(Object.values(marks).filter((each) => each.verdict).map((each) => each.scope));

function storing(work) {
  try {
    work();
  } catch {
    showError("This browser does not let the page keep marks. Save the labelled rows before you leave.");
  }
}

// An answer is fine once each of its problems is. Its wrong words are known once all are marked.
function labelledRow(answer) {
  showMarks(answer.querySelector(".review"), marks);
  const wrong = all(".claim[data-mark=wrong]", answer);
  const isSettled = !answer.querySelector(".claim[data-flagged][data-mark='']");
  if (!wrong.length && !isSettled) return "";
  const spans = wrong.flatMap(({ dataset }) => {
    const own = JSON.parse(dataset.spans);
    return own.length ? own : [{ start: Number(dataset.start), end: Number(dataset.end) }];
  });
  const notes = all(".claim[data-key]", answer).map((card) => marks[card.dataset.key]?.note).filter(Boolean);
  return `${JSON.stringify({ ...JSON.parse(answer.dataset.row), faithful: !wrong.length, ...(isSettled && { spans }), notes })}\n`;
}

function markedAnswers() {
  const scopes = markedScopes();
  return answers.filter((each) => scopes.has(each.dataset.scope));
}

function showCount() {
  const count = markedAnswers().length;
  byId("labelled").textContent = `${count} ${count === 1 ? "answer has" : "answers have"} marks, which this browser keeps.`;
  byId("export").disabled = !count;
}

storing(() => {
  const scopes = new Set(answers.map((each) => each.dataset.scope));
  for (const name of Object.keys(localStorage).filter((each) => each.startsWith(STORED))) {
    const mark = JSON.parse(localStorage[name]);
    if (scopes.has(mark.scope)) marks[name.slice(STORED.length)] = mark;
  }
});
takeMarks(() => marks, (key, mark, review) => {
  if (mark) mark.scope = review.id.replace(/review$/, "");
  storing(() => (mark ? localStorage.setItem(STORED + key, JSON.stringify(mark)) : localStorage.removeItem(STORED + key)));
  showCount();
});
onClick("#export", () => {
  const rows = markedAnswers().map((each) => labelledRow(answerOf(each)));
  const open = rows.filter((row) => !row).length;
  showError(open ? `Left out: ${open} with a problem that has no mark yet. Mark each problem of an answer, or one as wrong.` : "");
  if (open < rows.length) download("labels.jsonl", rows.join(""));
});
onClick("#clear", () => {
  if (!confirm("Remove all marks and notes on these answers?")) return;
  storing(() => Object.keys(marks).forEach((key) => localStorage.removeItem(STORED + key)));
  location.reload();
});
list(answers, {
  pageSize: 20,
  choices: { outcome: (each) => [each.dataset.outcome] },
  words: (each) => each.dataset.words,
  draw: answerOf,
  drawn: (answer) => all(".review", answer).forEach((review) => { showMarks(review, marks); showFirst(review); }),
});
showCount();
