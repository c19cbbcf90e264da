// A source's passage opens over the page, so that neither the place nor a running check is lost.
const passageView = document.body.appendChild(element("dialog", ""));
passageView.setAttribute("aria-label", "Source");

function showPassage(...content) {
  passageView.replaceChildren(element("p", "steps", quietButton("Back to the review", () => passageView.close())), ...content);
  if (!passageView.open) passageView.showModal();
  passageView.querySelector(".line.chosen")?.scrollIntoView({ block: "center" });
}

onClick(".evidence a[href^='#']", (link) => {
  const anchor = link.hash.slice(1);
  const passage = byId(anchor)?.closest("section").cloneNode(true);
  for (const line of passage ? all(".line", passage) : []) {
    line.classList.toggle("chosen", line.id === anchor);
    line.removeAttribute("id");
  }
  if (passage) showPassage(passage);
});
onClick("a[href^='/source']", async (link) => {
  try {
    showPassage(parsed(await (await fetch(link.href)).text()).querySelector("#passage"));
  } catch {
    showPassage(element("p", "", "The server cannot be reached. See that fever serve is running."));
  }
});
passageView.addEventListener("click", (event) => event.target === passageView && passageView.close());
