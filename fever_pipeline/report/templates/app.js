// The form: sends a check, draws verdicts as they arrive, and keeps each with its text in history.
const form = byId("form");
const TYPES = { html: "text/html", csv: "text/csv", json: "application/json" };
let files = [];
let saved = null;
let running = null;

function showError(message) {
  byId("error").textContent = message;
  byId("error").hidden = !message;
}

function showFiles() {
  byId("chosen-files").replaceChildren(...files.map((file) => {
    const remove = element("button", "quiet", "Remove");
    remove.type = "button";
    remove.setAttribute("aria-label", `Remove ${file.name}`);
    remove.onclick = () => { files = files.filter((each) => each !== file); showFiles(); };
    return element("li", "", file.name, " ", remove);
  }));
  if (files.length || form.context.value) byId("own").open = true;
}

function addFiles(added) {
  files = [...files, ...added];
  byId("files").value = "";
  showFiles();
}

function setRunning(controller) {
  running = controller;
  byId("check").disabled = Boolean(controller);
  byId("stop").hidden = byId("progress").hidden = !controller;
  byId("save").hidden = !saved;
}

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

// The server has escaped all that it sends as HTML.
function draw(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const node = template.content.firstElementChild;
  byId(node.id)?.replaceWith(node);
}

async function receive(body, signal) {
  const response = await fetch("/", { method: "POST", body, signal, headers: { Accept: "application/x-ndjson" } });
  if (!response.ok) return (await response.json()).detail;
  for await (const event of eventsOf(response)) {
    if (event.error) return event.error;
    event.html.forEach(draw);
    chooseFirst();
    if (!event.checked) byId("review").focus();
    Object.assign(byId("progress"), { max: event.total, value: event.checked });
    byId("status").textContent = event.total ? `Checked ${event.checked} of ${event.total}` : "";
    saved = event.downloads ?? null;
  }
  return saved ? "" : "The server stopped before the end. Check again.";
}

async function check() {
  const asked = { text: form.text.value, question: form.question.value, context: form.context.value, files };
  const body = new FormData();
  for (const field of ["text", "question", "context"]) body.append(field, asked[field]);
  for (const file of files) body.append("files", file);
  const size = [asked.text, asked.question, asked.context, ...files].reduce((sum, each) => sum + new Blob([each]).size, 0);
  if (size > Number(form.dataset.maxBytes)) return showError(form.dataset.tooLarge);
  restore(asked);
  history.pushState(asked, "");
  const controller = new AbortController();
  setRunning(controller);
  byId("progress").removeAttribute("value");
  byId("status").textContent = "Reading";
  const error = await receive(body, controller.signal).catch(() =>
    controller.signal.aborted ? "" : "The server or a chosen file cannot be reached. See that fever serve is running, and check again.");
  if (running !== controller) return;
  if (error) byId("status").textContent = "";
  else if (!saved) byId("status").textContent = "Stopped";
  showError(error);
  setRunning(null);
  history.replaceState({ ...asked, error, saved, html: byId("review").outerHTML }, "");
}

function restore(state) {
  running?.abort();
  form.text.value = state?.text ?? "";
  form.question.value = state?.question ?? "";
  form.context.value = state?.context ?? "";
  files = state?.files ?? [];
  saved = state?.saved ?? null;
  draw(state?.html ?? '<div id="review"></div>');
  byId("status").textContent = "";
  showError(state?.error ?? "");
  showFiles();
  setRunning(null);
}

function save(suffix) {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([saved[suffix]], { type: TYPES[suffix] }));
  link.download = `check.${suffix}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function searchTitles() {
  const words = byId("title-words").value;
  const html = await (await fetch(`/titles?${new URLSearchParams({ words })}`)).text();
  if (words === byId("title-words").value) draw(html);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!running) check();
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
addEventListener("click", ({ target }) => {
  if (target.dataset.save) save(target.dataset.save);
  if (target.dataset.example && !running) {
    restore({ text: target.dataset.example });
    form.requestSubmit();
  }
});
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  addFiles(event.dataTransfer.files);
});
addEventListener("popstate", (event) => restore(event.state));
byId("files").addEventListener("change", (event) => addFiles(event.target.files));
byId("stop").addEventListener("click", () => running?.abort());
byId("title-words")?.addEventListener("input", searchTitles);
if (history.state) restore(history.state);
