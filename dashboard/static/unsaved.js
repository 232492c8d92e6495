// Guards what was typed and not yet sent.

const edited = new Set();
const KEPT = `unsaved ${location.pathname}`;

const isTick = (field) => field.type === "checkbox" || field.type === "radio";
const keyOf = (field) => [field.form.getAttribute("action"), field.name, isTick(field) && field.value].join(" ");
const unsaved = () => [...edited].filter((field) => field.isConnected && !field.closest("dialog:not([open])"));

export const hasUnsaved = () => unsaved().some((field) => field.value || field.type === "file");

export function markSaved(form) {
  for (const field of form.elements) edited.delete(field);
}

// Saving one form reloads the page, which must not empty the others.
export function reloadKeepingUnsaved() {
  const fields = unsaved().filter((field) => !["password", "file"].includes(field.type));
  // What a form first showed goes with its edits, so that a colleague's change since then is still noticed.
  const shown = fields.map((field) => field.form.elements.shown).filter(Boolean);
  const values = [...fields, ...shown].map((field) => [keyOf(field), isTick(field) ? field.checked : field.value]);
  sessionStorage.setItem(KEPT, JSON.stringify(Object.fromEntries(values)));
  for (const field of fields) edited.delete(field);
  location.reload();
}

export function restoreUnsaved() {
  const kept = JSON.parse(sessionStorage.getItem(KEPT)) ?? {};
  sessionStorage.removeItem(KEPT);
  for (const field of document.querySelectorAll("main form[method=post] [name]")) {
    if (!(keyOf(field) in kept)) continue;
    field[isTick(field) ? "checked" : "value"] = kept[keyOf(field)];
    edited.add(field);
    field.dispatchEvent(new Event("change", { bubbles: true }));
  }
}

addEventListener("input", ({ target }) => {
  if (target.name && target.matches("#content form[method=post]:not([data-into]) *")) edited.add(target);
});

addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
