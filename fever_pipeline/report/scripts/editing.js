// Changes a statement in the text, from its card. The server counts characters, and not UTF-16 units.
const characters = () => [...form.text.value];

function replaceWords(card, { start, end }, words) {
  const text = characters();
  form.text.value = text.slice(0, Number(start)).join("") + words + text.slice(Number(end)).join("");
  draft.place = Number(card.dataset.start);
  draft.editing = null;
  draftChanged();
  check();
}

function openEditor(card, words) {
  const field = Object.assign(element("textarea", ""), { value: words, rows: 3 });
  const remember = () => { draft.editing = { start: card.dataset.start, words: field.value }; keepDraft(); };
  const apply = () => replaceWords(card, card.dataset, field.value);
  const cancel = () => { draft.editing = null; keepDraft(); editor.remove(); card.querySelector("[data-edit]").focus(); };
  const editor = element("div", "editor edits", field, element("p", "actions", quietButton("Apply and check", apply), quietButton("Cancel", cancel)));
  field.setAttribute("aria-label", "The statement");
  field.oninput = remember;
  field.onkeydown = (event) => {
    if (event.key === "Escape") cancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) apply();
  };
  document.querySelector(".editor")?.remove();
  card.querySelector(".edits").after(editor);
  return field;
}

function reopenEditor() {
  const card = draft.editing && document.querySelector(`.claim[data-key][data-start="${draft.editing.start}"]`);
  if (card && !card.querySelector(".editor")) openEditor(card, draft.editing.words);
}

onClick("[data-words]", (button) => replaceWords(button.closest(".claim"), button.dataset, button.dataset.words));
onClick("[data-edit]", (button) => {
  const card = button.closest(".claim");
  openEditor(card, characters().slice(Number(card.dataset.start), Number(card.dataset.end)).join("")).focus();
});
