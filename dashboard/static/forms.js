// Sends forms without leaving the page, so that a refusal appears beside what was typed.

import { hasUnsaved, markSaved, reloadKeepingUnsaved, restoreUnsaved } from "./unsaved.js";

export function toast(message, tone = "") {
  for (const older of document.querySelectorAll(".toast")) if (older.textContent === message) older.remove();
  const line = Object.assign(document.createElement("p"), { className: `toast ${tone}`, textContent: message });
  document.getElementById("toasts").append(line);
}

// A browser cannot read a chosen file again once it has changed on disk, and sending it fails like a lost network.
async function refuseChangedFiles(body) {
  for (const [name, file] of body instanceof FormData ? body : []) {
    if (!file.name || (await file.slice(0, 1).arrayBuffer().catch(() => null))) continue;
    const input = document.querySelector(`input[type=file][name="${name}"]`);
    if (input) {
      input.value = "";
      input.dispatchEvent(new Event("change", { bubbles: true }));
    }
    throw new Error(`${file.name} has changed since you chose it, so nothing was sent. Choose it again.`);
  }
}

// Resolves to the server's JSON, or to { html }. Rejects with a message for people.
export async function ask(url, { body, stay, wait } = {}) {
  const options = { method: body ? "POST" : "GET", body, headers: { "X-Script": stay ? "stay" : "go" } };
  if (wait) options.signal = AbortSignal.timeout(wait);
  const response = await fetch(url, options).catch(async () => {
    await refuseChangedFiles(body);
    throw new Error("Facegate did not answer. Check the connection, and whether this went through.");
  });
  if (response.status === 401 && !hasUnsaved()) location.reload();
  document.getElementById("signed-out")?.toggleAttribute("hidden", response.status !== 401);
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const answer = isJson ? await response.json() : { html: await response.text() };
  if (!response.ok) throw new Error(answer.error ?? `The server answered ${response.status}.`, { cause: response.status });
  return answer;
}

function confirmed(question, button) {
  const dialog = document.getElementById("confirmation");
  dialog.querySelector("p").textContent = question;
  const yes = dialog.querySelector("[value=yes]");
  yes.textContent = (button.querySelector("span") ?? button).textContent;
  yes.classList.toggle("danger", button.classList.contains("danger"));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

function showRefusal(form, button, message) {
  if (form.matches(".action") || !form.isConnected) return toast(message, "bad");
  const line = Object.assign(document.createElement("p"), { className: "note bad refusal", role: "alert" });
  line.textContent = message;
  const card = button?.closest(".card");
  (form.contains(card) ? card : form).append(line);
  line.scrollIntoView({ block: "nearest" });
}

async function send(form, button) {
  const { stay, into } = form.dataset;
  const url = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const answer = await ask(url, { body: new FormData(form, button), stay: stay !== undefined });
  const question = form.querySelector("[data-question]");
  if (answer.question) {
    // Nothing was saved: the server needs one more answer in this form.
    question.innerHTML = answer.question;
    return question.scrollIntoView({ block: "nearest" });
  }
  markSaved(form);
  if (answer.location) return go(answer.location);
  if (answer.html !== undefined) {
    if (!into) return show(answer.html);
    document.querySelector(into).innerHTML = answer.html;
    document.querySelector(`${into} [autofocus]`)?.focus();
    return document.querySelector(into).scrollIntoView({ block: "nearest" });
  }
  form.reset();
  form.closest("dialog")?.close();
  if (answer.message) toast(answer.message);
  dispatchEvent(new Event("changed"));
}

function go(address) {
  const wanted = new URL(address, location);
  const samePage = wanted.pathname === location.pathname && wanted.search === location.search;
  if (samePage) reloadKeepingUnsaved();
  else location.assign(wanted);
}

function show(page) {
  const main = new DOMParser().parseFromString(page, "text/html").querySelector("main");
  document.querySelector("main").replaceWith(main);
  scrollTo(0, 0);
}

addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post" || event.submitter?.hasAttribute("data-download")) return;
  event.preventDefault();
  const button = event.submitter;
  if (form.ariaBusy) return;
  if (form.dataset.confirm && !(await confirmed(form.dataset.confirm, button))) return;
  form.querySelector(".refusal")?.remove();
  form.ariaBusy = "true";
  await send(form, button).catch((error) => showRefusal(form, button, error.message));
  form.ariaBusy = null;
});

addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  target.closest("[data-closes]")?.closest("dialog").close();
});

// A badge reader ends with Enter, which would send a form that is half filled in.
addEventListener("keydown", (event) => event.key === "Enter" && event.target.name === "badge" && event.preventDefault());

addEventListener("animationend", ({ target, animationName }) => animationName === "leave" && target.remove());

addEventListener("change", ({ target }) => {
  // An answer must not outlive the files that it was about.
  if (target.closest("form[data-into][enctype]")) document.querySelector(target.form.dataset.into).replaceChildren();
  for (const part of target.form?.querySelectorAll(`[data-depends="${target.name}"]`) ?? []) {
    part.hidden = part.dataset.value !== target.value;
  }
  for (const part of target.form?.querySelectorAll("[data-ticked]") ?? []) {
    if (part.dataset.ticked === `${target.name}=${target.value}`) part.hidden = !target.checked;
  }
});

// Suggests people as a name is typed.
addEventListener("input", async ({ target }) => {
  if (!target.dataset.suggest || target.value.includes(" #")) return;
  const typed = target.value;
  const { names } = await ask(`${target.dataset.suggest}?q=${encodeURIComponent(typed)}`);
  if (typed === target.value) target.list.replaceChildren(...names.map((name) => new Option("", name)));
});

restoreUnsaved();
