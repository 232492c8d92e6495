// Shows the page in the screen's language. A visitor's choice lasts until they have gone.
const CHOICE_MS = 30000;

const catalogues = JSON.parse(document.getElementById("catalogues").textContent);
const buttons = document.querySelectorAll("nav button");
let usual = document.body.dataset.language;
let chosen = "";
let shown = "";
let choiceTimer;

function translate() {
  if (shown === (chosen || usual)) return;
  shown = chosen || usual;
  const { direction, texts } = catalogues[shown];
  Object.assign(document.documentElement, { lang: shown, dir: direction });
  for (const part of document.querySelectorAll("[data-text]")) {
    part.textContent = texts[part.dataset.text] ?? part.dataset.text;
  }
  for (const part of document.querySelectorAll("[data-label]")) {
    part.setAttribute("aria-label", texts[part.dataset.label] ?? part.dataset.label);
  }
  for (const button of buttons) button.setAttribute("aria-pressed", button.lang === shown);
}

function choose(language) {
  chosen = language;
  keepChoice();
  translate();
}

export function keepChoice() {
  clearTimeout(choiceTimer);
  if (chosen) choiceTimer = setTimeout(() => choose(""), CHOICE_MS);
}

export function setUsualLanguage(language) {
  if (language in catalogues) usual = language;
  translate();
}

for (const button of buttons) button.addEventListener("click", () => choose(button.lang));
document.addEventListener("click", keepChoice);
translate();
