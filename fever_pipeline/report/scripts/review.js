// The review: one statement's card at a time, and steps through the problems.
const PROBLEMS = ".claim[data-flagged]:not([data-mark=fine]), .claim[data-mark=wrong]";
const wordsOf = (card) => all(`.marked a[href="#${card.id}"]`, card.closest(".review"));

function showCard(card) {
  const review = card.closest(".review");
  for (const each of all("a[aria-current]", review)) each.removeAttribute("aria-current");
  for (const each of wordsOf(card)) each.setAttribute("aria-current", "true");
  review.querySelector(".claim.chosen")?.classList.remove("chosen");
  card.classList.add("chosen");
  showPosition(review);
}

function showPosition(review) {
  const problems = all(PROBLEMS, review);
  const at = problems.indexOf(review.querySelector(".claim.chosen"));
  const count = `${problems.length || "No"} problem${problems.length === 1 ? "" : "s"}`;
  review.querySelector(".position")?.replaceChildren(at < 0 ? count : `${at + 1} of ${problems.length}`);
}

// On a phone, the active review's card lies over the foot of the screen.
function activate(review) {
  document.querySelector(".review.active")?.classList.remove("active");
  review?.classList.add("active");
}

function choose(card) {
  showCard(card);
  activate(card.closest(".review"));
  card.parentElement.scrollTop = 0;
  const words = wordsOf(card)[0] ?? card;
  words.focus({ preventScroll: true });
  words.scrollIntoView({ block: "nearest" });
  card.dispatchEvent(new Event("chosen", { bubbles: true }));
}

function showFirst(review) {
  const first = review.querySelector(PROBLEMS) ?? review.querySelector(".claim");
  if (first) showCard(first);
}

// Past an answer's last problem comes the next answer's first.
function step(direction, review = document.querySelector(".review.active") ?? document) {
  const cards = all(".claim");
  if (direction < 0) cards.reverse();
  const after = cards.indexOf(review.querySelector(".claim.chosen")) + 1;
  const next = [...cards.slice(after), ...cards.slice(0, after)].find((card) => card.matches(PROBLEMS));
  if (next) choose(next);
}

onClick(".marked a", (words) => choose(byId(words.hash.slice(1))));
onClick("[data-put-away]", () => activate(null));
onClick("[data-step]", (button) => {
  step(Number(button.dataset.step), button.closest(".review"));
  if (button.closest(".active")) button.focus({ preventScroll: true });
});
addEventListener("keydown", (event) => {
  const direction = { n: 1, p: -1 }[event.key];
  const isTyping = event.target.closest("input, textarea, select, dialog");
  if (direction && !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) step(direction);
});
all(".review").forEach(showFirst);
