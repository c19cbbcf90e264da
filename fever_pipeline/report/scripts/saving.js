// The text, and the result with its marks, as files.
async function save(kind) {
  if (kind === "md") return download("text.md", form.text.value);
  if (kind === "jsonl" && !document.querySelector(".claim[data-mark=fine], .claim[data-mark=wrong]")) {
    return showError("No statement has a mark yet. Mark some as fine or as wrong first.");
  }
  const response = await fetch(`/save?kind=${kind}`, { method: "POST", body: requestBody() });
  showError(response.ok ? "" : (await response.json()).detail);
  if (response.ok) download(kind === "jsonl" ? "labels.jsonl" : `check.${kind}`, await response.blob());
}

onClick("[data-save]", (button) => save(button.dataset.save).catch(() => showError(UNREACHABLE)));
