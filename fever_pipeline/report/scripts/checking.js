// Sends a check, and draws its verdicts as they arrive.
const UNREACHABLE = "The server cannot be reached. See that fever serve is running, and try again.";
let running = null;

// With the results that the page holds, so that only what has changed is checked.
function requestBody() {
  const body = new FormData();
  for (const field of FIELDS) body.append(field, form[field].value);
  for (const file of files) body.append("files", new Blob([file.bytes]), file.name);
  body.append("kept", JSON.stringify([result?.known ?? {}, draft.marks]));
  return body;
}

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

function take(event, asked) {
  if (event.html.review) {
    result = { id: newId(), html: {}, known: {} };
    Object.assign(draft, { asked, resultId: result.id });
    form.dataset.fingerprint = event.fingerprint;
    keepDraft();
  }
  result = { ...result, ...event, html: { ...result.html, ...event.html }, known: { ...result.known, ...event.known } };
  put("results", result);
  drawReview(event.html);
  showState();
}

// The error, if there is one.
async function receive(signal, takesFocus) {
  const asked = typed();
  const response = await fetch("/", { method: "POST", body: requestBody(), signal, headers: { Accept: "application/x-ndjson" } });
  if (!response.ok) return (await response.json()).detail;
  for await (const event of eventsOf(response)) {
    if (event.error || signal.aborted) return event.error;
    take(event, asked);
    if (event.html.review && takesFocus) {
      byId("review").focus();
      byId("review").scrollIntoView();
    }
    if (event.isDone) return "";
  }
  return "The server stopped before the end. Check again.";
}

async function obstacle() {
  await reading;
  const sizes = [...FIELDS.map((field) => form[field].value), ...files.map((file) => file.bytes)];
  if (new Blob(sizes).size > Number(form.dataset.maxBytes)) return form.dataset.tooLarge;
  const changed = await changedFile();
  return changed && `${changed.name} has changed on disk, or is gone. Add it again, or remove it.`;
}

async function check(takesFocus = false) {
  running?.abort();
  const controller = (running = new AbortController());
  showError("");
  showState();
  let error = await obstacle();
  if (!error && running === controller) {
    if (isEdited()) startNewDraft();
    draft.isRunning = true;
    keepDraft();
    error = await receive(controller.signal, takesFocus).catch(() => (controller.signal.aborted ? "" : UNREACHABLE));
  }
  if (running !== controller) return;
  running = null;
  if (error) showError(error);
  // Leaving the page breaks the connection too, and that check goes on when the reader is back.
  draft.isRunning = error === UNREACHABLE;
  keepDraft();
  showState();
}

onClick("#stop", () => running?.abort());
