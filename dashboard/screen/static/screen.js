import { keepChoice, setUsualLanguage } from "./language.js";

const POLL_MS = 400;
const ANSWER_MS = 8000;
const POLL_ANSWER_MS = 4000;
const REFUSAL_MS = 3000;
const FORGET_PIN_MS = 15000;
const BADGE_PAUSE_MS = 1000;
const LONGEST_PIN = 12;
const LONGEST_BADGE = 64;

const element = (id) => document.getElementById(id);
let pin = "";
let badge = "";
let pinTimer, badgeTimer;
let heldUntil = 0;
let actions = 0;

function show(prompt) {
  if (document.body.dataset.show === prompt) return;
  document.body.dataset.show = prompt;
  for (const section of document.querySelectorAll("[data-prompt]")) {
    section.hidden = section.dataset.prompt !== prompt;
    if (!section.hidden) document.body.dataset.tone = section.dataset.tone;
  }
  if (prompt === "welcome") setPin(""); // leaves no digits for the next person
}

async function promptFrom(path, wait, options = {}) {
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), wait);
  try {
    const answer = await fetch(path, { ...options, cache: "no-store", signal: giveUp.signal });
    if (answer.status === 401) location.reload(); // revoked: back to the pairing form
    setUsualLanguage(answer.headers.get("Content-Language"));
    return answer.ok ? (await answer.json()).show : "down";
  } catch {
    return "down";
  } finally {
    clearTimeout(timer);
  }
}

async function send(path, content) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(content) };
  const prompt = await promptFrom(path, ANSWER_MS, options);
  actions += 1;
  heldUntil = ["refused", "wait", "guard", "down"].includes(prompt) ? performance.now() + REFUSAL_MS : 0;
  show(prompt);
}

async function poll() {
  const actionsBefore = actions;
  const prompt = await promptFrom("prompt", POLL_ANSWER_MS);
  const isAnswer = ["welcome", "refused"].includes(prompt);
  if (actions === actionsBefore && (performance.now() > heldUntil || isAnswer)) show(prompt);
  if (document.body.dataset.tone === "ask") keepChoice();
  const style = { timeStyle: "short", timeZone: document.body.dataset.zone };
  setTimeout(poll, POLL_MS);
  element("clock").textContent = new Date().toLocaleTimeString(document.documentElement.lang, style);
}

function setPin(digits) {
  pin = digits.slice(0, LONGEST_PIN);
  element("dots").textContent = "●".repeat(pin.length);
  clearTimeout(pinTimer);
  if (pin) pinTimer = setTimeout(() => setPin(""), FORGET_PIN_MS);
}

function sendPin() {
  if (pin) send("code", { kind: "pin", code: pin });
  setPin("");
}

function sendBadge() {
  clearTimeout(badgeTimer);
  if (badge.length >= 4) send("code", { kind: "badge", code: badge });
  badge = "";
}

// A badge reader is a keyboard that types the number and, as a rule, Enter or Tab.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (badge && ["Enter", "Tab"].includes(event.key)) {
    event.preventDefault();
    sendBadge();
  } else if (/^\S$/.test(event.key) || (badge && event.key === " ")) {
    event.preventDefault();
    // Readers press the keys of a US keyboard, whatever layout the tablet has.
    const digit = !event.shiftKey && /^Digit(\d)$/.exec(event.code);
    badge = (badge + (digit ? digit[1] : event.key.trim())).slice(0, LONGEST_BADGE);
    clearTimeout(badgeTimer);
    badgeTimer = setTimeout(sendBadge, BADGE_PAUSE_MS);
  }
});

for (const key of document.querySelectorAll("[data-digit]")) {
  key.addEventListener("click", () => setPin(pin + key.dataset.digit));
}
element("delete").addEventListener("click", () => setPin(pin.slice(0, -1)));
element("enter").addEventListener("click", sendPin);
element("call").addEventListener("click", () => send("call", {}));
// A tapped key must not keep the focus: it would show the last digit, and a reader's Enter would press it.
document.addEventListener("mousedown", (event) => event.preventDefault());
document.addEventListener("contextmenu", (event) => event.preventDefault());

function stayAwake() {
  if (!document.hidden) navigator.wakeLock?.request("screen").catch(() => {});
}
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
poll();
