// Shows the week that a schedule's hours would give, while they are typed.

import { ask } from "./forms.js";

async function preview({ target }) {
  const week = target.name === "hours" && target.form.querySelector("[data-week]");
  if (!week) return;
  const typed = target.value;
  const answer = typed && (await ask(`${week.dataset.week}?hours=${encodeURIComponent(typed)}`).catch((error) => error));
  if (typed !== target.value) return;
  if (answer.html) week.innerHTML = answer.html;
  else week.replaceChildren(Object.assign(document.createElement("small"), { textContent: answer.message ?? "" }));
}

addEventListener("input", preview);
addEventListener("focusin", preview);
