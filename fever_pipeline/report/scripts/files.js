// The sources' files. Each is copied as it is added, since a browser cannot read one again after a reload.
let files = [];
let reading = Promise.resolve();
const onDisk = new WeakMap();

function showFiles() {
  byId("chosen-files").replaceChildren(...files.map((file) => {
    const remove = quietButton("Remove", () => setFiles(files.filter((each) => each !== file)));
    remove.setAttribute("aria-label", `Remove ${file.name}`);
    const added = element("span", "soft", ` as it was on ${new Date(file.addedAt).toLocaleString()} `);
    return element("li", "", file.name, added, remove);
  }));
}

function setFiles(chosen) {
  files = chosen;
  showFiles();
  draftChanged();
}

// A file takes the place of an earlier one of its name.
async function addFiles(added) {
  if (added.reduce((sum, each) => sum + each.size, 0) > Number(form.dataset.maxBytes)) return showError(form.dataset.tooLarge);
  const copies = [];
  showError("");
  for (const file of added) {
    try {
      copies.push({ id: newId(), name: file.name, bytes: await file.arrayBuffer(), addedAt: Date.now() });
      onDisk.set(copies.at(-1), file);
    } catch {
      showError(`${file.name} cannot be read. If it is a folder, add the files in it.`);
    }
  }
  byId("own").open = true;
  setFiles([...files.filter((file) => !copies.some((copy) => copy.name === file.name)), ...copies]);
  for (const copy of copies) put("files", copy);
}

// Chromium refuses to read a file that has changed, and Firefox reads what is there now.
async function changedFile() {
  for (const file of files.filter((each) => onDisk.has(each))) {
    const now = await onDisk.get(file).arrayBuffer().catch(() => null);
    if (!now || indexedDB.cmp(now, file.bytes)) return file;
  }
}

function queueFiles(list) {
  const added = [...list];
  reading = reading.then(() => addFiles(added));
  byId("files").value = "";
}

byId("files").addEventListener("change", (event) => queueFiles(event.target.files));
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  queueFiles(event.dataTransfer.files);
});
