// What every page shares.
document.documentElement.classList.add("scripted");
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Paper cannot be clicked, so whatever is folded opens for printing.
addEventListener("beforeprint", () => {
  const folded = all("details:not([open])");
  for (const each of folded) each.open = true;
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
});

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function quietButton(name, onclick) {
  return Object.assign(element("button", "quiet", name), { type: "button", onclick });
}

// Only for HTML from our templates, which have escaped all that users wrote.
function parsed(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content;
}

function onClick(selector, handle) {
  addEventListener("click", (event) => {
    const target = event.target.closest(selector);
    if (!target || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    handle(target);
  });
}

function showError(message) {
  byId("error").textContent = message;
  byId("error").hidden = !message;
}

function download(name, content) {
  const link = Object.assign(element("a", ""), { href: URL.createObjectURL(new Blob([content])), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
