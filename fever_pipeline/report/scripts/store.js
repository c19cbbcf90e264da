// What the browser keeps: a draft for each step of its history, and the files and results that drafts name.
const TABLES = ["drafts", "files", "results"];
const KEPT_DRAFTS = 100;
const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
const outcomeOf = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});
const database = (async () => {
  const request = indexedDB.open("fever", 1);
  request.onupgradeneeded = () => TABLES.forEach((name) => request.result.createObjectStore(name, { keyPath: "id" }));
  return outcomeOf(request);
})();

function cannotKeep() {
  showError("This browser cannot keep your work, perhaps for want of space. Save it before you leave the page.");
}

async function inTables(work) {
  try {
    const transaction = (await database).transaction(TABLES, "readwrite");
    transaction.onabort = cannotKeep;
    return await work(Object.fromEntries(TABLES.map((name) => [name, transaction.objectStore(name)])), transaction);
  } catch {
    cannotKeep();
  }
}

// Committed at once, since the page may be on its way out.
const put = (table, record) => inTables((tables, transaction) => { tables[table].put(record); transaction.commit(); });
const forgetAll = () => inTables((tables) => Promise.all(TABLES.map((name) => outcomeOf(tables[name].clear()))));

// The draft with this id, or else the newest, with its files and its result.
const recall = (id) => inTables(async (tables) => {
  const drafts = (await outcomeOf(tables.drafts.getAll())).sort((a, b) => b.keptAt - a.keptAt);
  const found = id ? drafts.find((each) => each.id === id) : drafts[0];
  await forgetOld(tables, drafts.filter((each, at) => at < KEPT_DRAFTS || each === found));
  return found && {
    draft: found,
    files: await Promise.all(found.fileIds.map((each) => outcomeOf(tables.files.get(each)))),
    result: found.resultId && (await outcomeOf(tables.results.get(found.resultId))),
  };
});

async function forgetOld(tables, drafts) {
  const wanted = new Set(drafts.flatMap((each) => [each.id, each.resultId, ...each.fileIds, ...(each.asked?.fileIds ?? [])]));
  for (const table of Object.values(tables)) {
    for (const id of await outcomeOf(table.getAllKeys())) if (!wanted.has(id)) table.delete(id);
  }
}
