// The review screen: one statement's verdict at a time, and keys that step through the problems.
document.documentElement.classList.add("scripted");
const PROBLEMS = ".marked a.refutes, .marked a.not";
const current = () => document.querySelector(".marked a[aria-current]");

function choose(mark, isAsked) {
  current()?.removeAttribute("aria-current");
  document.querySelector(".claim.chosen")?.classList.remove("chosen");
  mark.setAttribute("aria-current", "true");
  const card = byId(mark.hash.slice(1));
  card.classList.add("chosen");
  if (!isAsked) return;
  byId("review").dataset.asked = "true";
  mark.focus();
  card.parentElement.scrollTop = 0;
  if (getComputedStyle(card.parentElement).position !== "sticky") card.scrollIntoView();
}

// Until the reader picks a statement, show the first problem.
function chooseFirst() {
  const first = document.querySelector(PROBLEMS) ?? document.querySelector(".marked a");
  if (first && !byId("review").dataset.asked) choose(first, false);
}

function step(direction) {
  const marks = [...document.querySelectorAll(".marked a")];
  if (direction < 0) marks.reverse();
  const after = marks.indexOf(current()) + 1;
  const next = [...marks.slice(after), ...marks.slice(0, after)].find((mark) => mark.matches(PROBLEMS));
  if (next) choose(next, true);
}

function openSource(line) {
  document.querySelector(".line.chosen")?.classList.remove("chosen");
  line.closest("details").open = true;
  line.classList.add("chosen");
  line.focus();
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const button = event.target.closest("[data-step]");
  if (button) step(Number(button.dataset.step));
  if (!link) return;
  event.preventDefault();
  const target = byId(link.hash.slice(1));
  if (link.closest(".marked")) choose(link, true);
  else if (target) openSource(target);
});
addEventListener("keydown", (event) => {
  const direction = { n: 1, p: -1 }[event.key];
  const isTyping = event.target.closest("input, textarea");
  if (direction && !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) step(direction);
});
chooseFirst();
