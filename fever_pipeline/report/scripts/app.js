// The app's state: a draft, which is one step of the browser's history, and the result of its last check.
const form = byId("form");
const FIELDS = ["text", "question", "context"];
const emptyDraft = () => ({ id: newId(), text: "", question: "", context: "", fileIds: [], marks: {} });
let draft = emptyDraft();
let result = null;
let isTouched = false;

const typed = () => ({ ...Object.fromEntries(FIELDS.map((name) => [name, form[name].value])), fileIds: files.map((file) => file.id) });
const isEdited = () => Boolean(result) && JSON.stringify(typed()) !== JSON.stringify(draft.asked);
const isOutdated = () => isEdited() || (Boolean(result) && result.fingerprint !== form.dataset.fingerprint);

function keepDraft() {
  isTouched = true;
  if (history.state?.id !== draft.id) history.replaceState({ id: draft.id }, "");
  put("drafts", Object.assign(draft, typed(), { keptAt: Date.now() }));
}

function draftChanged() {
  keepDraft();
  showState();
}

// The step before goes back to what it had checked, so Back undoes an edit.
function startNewDraft() {
  put("drafts", { ...draft, ...draft.asked, isRunning: false });
  draft = { ...structuredClone(draft), id: newId(), editing: null };
  history.pushState({ id: draft.id }, "");
}

function progressText() {
  if (running && (!result || isOutdated() || result.isDone)) return "Reading";
  if (!result?.total || isOutdated()) return "";
  return `${running || result.isDone ? "Checked" : "Stopped after"} ${result.checked} of ${result.total}`;
}

function showState() {
  const outdated = isOutdated();
  const sources = [...(form.context.value.trim() ? ["the pasted source"] : []), ...files.map((file) => file.name)];
  byId("corpus").hidden = sources.length > 0;
  byId("own-sources").hidden = !sources.length;
  byId("own-sources").querySelector("strong").textContent = sources.join(", ");
  // An example takes the place of the text, so there is none beside the reader's own work.
  const isExample = !form.text.value || all("[data-example]").some((each) => each.dataset.example === form.text.value);
  byId("examples").hidden = !isExample || sources.length > 0 || Boolean(form.question.value);
  byId("check").disabled = Boolean(running);
  byId("stop").hidden = byId("progress").hidden = !running;
  byId("status").textContent = progressText();
  if (progressText().startsWith("Checked")) Object.assign(byId("progress"), { max: result.total, value: result.checked });
  else byId("progress").removeAttribute("value");
  byId("outdated").hidden = !outdated || Boolean(running);
  byId("review").classList.toggle("outdated", outdated);
  byId("save").hidden = !result;
  for (const button of all("[data-save]:not([data-save=md])")) button.disabled = outdated || Boolean(running);
}

function replaceElement(html) {
  const node = parsed(html).firstElementChild;
  const old = byId(node.id);
  if (old?.open) node.open = true;
  old?.replaceWith(node);
}

// Until the reader picks a statement, the first problem is shown.
function drawReview(html) {
  const hadFocus = byId("review").contains(document.activeElement);
  const wasActive = byId("review").matches(".active");
  Object.values(html).forEach(replaceElement);
  const review = byId("review");
  showMarks(review, draft.marks);
  const card = draft.place === undefined ? null : all(".claim", review).find((each) => Number(each.dataset.end) > draft.place);
  if (card) showCard(card);
  else showFirst(review);
  if (wasActive) activate(review);
  reopenEditor();
  if (hadFocus && !review.contains(document.activeElement)) ((card && wordsOf(card)[0]) ?? review).focus({ preventScroll: true });
}

function abandonCheck() {
  running?.abort();
  running = null;
}

function show(kept) {
  abandonCheck();
  draft = kept?.draft ?? emptyDraft();
  files = kept?.files.filter(Boolean) ?? [];
  result = kept?.result ?? null;
  for (const name of FIELDS) form[name].value = draft[name];
  if (files.length || draft.context) byId("own").open = true;
  drawReview(result?.html ?? { review: '<div id="review"></div>' });
  showFiles();
  showState();
}

// A new visit goes on from a copy of the newest draft, since another tab may have that one open.
async function restore() {
  // At once: a check that went on would keep its own draft in the step that Back has reached.
  abandonCheck();
  const id = history.state?.id;
  isTouched = false;
  const kept = await recall(id);
  if (isTouched || id !== history.state?.id) return;
  if (kept && !id) Object.assign(kept.draft, { id: newId(), isRunning: false });
  show(kept);
  if (draft.isRunning) check();
  if (draft.place !== undefined) document.querySelector(".marked a[aria-current]")?.scrollIntoView({ block: "nearest" });
}

async function searchTitles() {
  const words = byId("title-words").value;
  const html = await (await fetch(`/titles?${new URLSearchParams({ words })}`)).text();
  if (words === byId("title-words").value) replaceElement(html);
}

form.addEventListener("input", (event) => FIELDS.includes(event.target.name) && draftChanged());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (running) return;
  if (isEdited()) draft.place = undefined;
  check(true);
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
addEventListener("chosen", (event) => {
  draft.place = Number(event.target.dataset.start);
  keepDraft();
});
addEventListener("popstate", () => { showError(""); restore(); });
addEventListener("pageshow", (event) => { if (event.persisted) { showError(""); restore(); } });
takeMarks(() => draft.marks, keepDraft);
onClick("[data-example]", (button) => {
  form.text.value = button.dataset.example;
  check(true);
});
onClick("#clear", async () => {
  if (!confirm("Remove your drafts, files, results and marks from this browser?")) return;
  show(null);
  showError("");
  await forgetAll();
});
byId("title-words")?.addEventListener("input", () => searchTitles().catch(() => showError(UNREACHABLE)));
if (!form.text.value) restore();
