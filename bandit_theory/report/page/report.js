"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const tagged = all("[data-verdicts]");
const has = (element, verdict) => element.dataset.verdicts.split(" ").includes(verdict);

function filter(verdict) {
  for (const each of tagged) each.hidden = verdict !== "" && !has(each, verdict);
  for (const each of all("nav button")) each.setAttribute("aria-pressed", each.value === verdict);
}

for (const button of all("nav button")) {
  button.hidden = button.value !== "" && !tagged.some((each) => has(each, button.value));
  button.addEventListener("click", () => filter(button.value));
}
document.querySelector("nav").hidden = false;

// A link may lead into a fold, or to something that the filter hides.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) filter("");
  for (let each = target; each; each = each.parentElement) {
    if (each.tagName === "DETAILS") each.open = true;
  }
  if (target.matches(".step")) all("details", target).forEach((each) => (each.open = true));
  target.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) reveal(link.getAttribute("href"));
});
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);

for (const node of all(".graph a")) {
  const name = node.getAttribute("href").slice(1);
  const edges = all("path", node.parentNode).filter((each) =>
    each.dataset.ends.split(" ").includes(name),
  );
  for (const [event, lit] of [["mouseenter", true], ["focusin", true], ["mouseleave", false], ["focusout", false]]) {
    node.addEventListener(event, () => edges.forEach((each) => each.classList.toggle("lit", lit)));
  }
}

// Paper has no folds. The prover's derivations are long, so they print only if opened.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = all("details:not([open])").filter((each) => !each.querySelector(":scope > .derivation"));
  openedForPrint.forEach((each) => (each.open = true));
  // Nor can paper scroll, so a formula that cannot break shrinks to the page's width.
  const ems = (math) => math.getBoundingClientRect().width / parseFloat(getComputedStyle(math).fontSize);
  const formulas = all(".formula");
  const fits = formulas.map((each) => Math.min(1, 48 / Math.max(...all("math", each).map(ems))));
  formulas.forEach((each, place) => each.style.setProperty("--fit", fits[place]));
});
addEventListener("afterprint", () => openedForPrint.forEach((each) => (each.open = false)));
