// Keeps every part marked data-live up to date, and sounds alarms and calls.

import { ask } from "./forms.js";
import { audio, ring } from "./sound.js";

const SILENT_MS = 4000;
const title = document.title;
const sources = new WeakMap(); // each element's HTML as the server sent it
let stamp, refreshedAt = 0, heardAt = Date.now(), clockGap = 0, busy = false, leaving = false, waiting = {};

// Tokens hold the time. If they counted, each refresh would replace every button, and lose the click on it.
const sourceOf = (element) => element.outerHTML.replaceAll(/name="csrf_token" value="[^"]*"/g, "");
const liveParts = () => [...document.querySelectorAll("[data-live]")];
const notesIn = (element) => [...element.querySelectorAll("input[name=note]")];
const hasNote = (element) => notesIn(element).some((note) => note.value);
const isInUse = (element) =>
  element.querySelector("dialog[open], [aria-busy]") || hasNote(element) || notesIn(element).includes(document.activeElement);

// Replaces only what has changed, and nothing that someone is working in. Says whether it is complete.
function patch(part, fresh) {
  const old = [...part.children];
  const byId = new Map(old.map((one) => [one.id, one]));
  let complete = true;
  const wanted = [...fresh.children].map((child) => {
    const same = child.id ? byId.get(child.id) : old.find((one) => sources.get(one) === sourceOf(child));
    if (same && sources.get(same) === sourceOf(child)) return same;
    if (same && isInUse(same)) {
      complete = false;
      return same;
    }
    sources.set(child, sourceOf(child));
    child.classList.toggle("arrived", !same);
    return child;
  });
  // A card with a half-written note stays, though newer alarms have taken its place or a colleague has closed it.
  const pushedOut = old.filter((one) => !wanted.includes(one) && hasNote(one));
  for (const one of old) one.classList.toggle("kept-for-note", pushedOut.includes(one));
  wanted.push(...pushedOut);
  if (pushedOut.length) complete = false;
  const typingIn = part.contains(document.activeElement) && document.activeElement;
  const focused = old.find((one) => !wanted.includes(one) && one.contains(document.activeElement));
  const place = focused && focusables(focused).indexOf(document.activeElement);
  // A click meant for one person must not land on the next, who has just moved into that place.
  if ("guardsClicks" in part.dataset && old.some((one, index) => wanted[index] && one.id !== wanted[index].id)) {
    part.classList.add("shifting");
    setTimeout(() => part.classList.remove("shifting"), 800);
  }
  for (const one of old) if (!wanted.includes(one)) one.remove();
  wanted.forEach((one, index) => part.children[index] === one || part.insertBefore(one, part.children[index]));
  if (typingIn?.isConnected) typingIn.focus({ preventScroll: true }); // moving a card takes its focus away
  const successor = focused?.id && document.getElementById(focused.id);
  const heir = (successor && focusables(successor)[place]) || document.getElementById("content");
  if (focused) heir.focus({ preventScroll: true });
  return complete;
}

const focusables = (element) => [...element.querySelectorAll("a, button")];

async function refresh() {
  let complete = true;
  for (const url of new Set(liveParts().map((part) => part.dataset.live))) {
    const page = new DOMParser().parseFromString((await ask(url, { wait: SILENT_MS * 2 })).html, "text/html");
    for (const part of liveParts().filter((one) => one.dataset.live === url)) {
      complete = patch(part, page.getElementById(part.id)) && complete;
    }
  }
  return complete;
}

async function poll() {
  if (busy) return;
  busy = true;
  try {
    waiting = await ask(document.getElementById("sheet").dataset.pulse, { wait: SILENT_MS });
    for (const token of document.getElementsByName("csrf_token")) token.value = waiting.csrf_token;
    clockGap = waiting.now - Date.now() / 1000;
    // The stamp does not cover parts marked data-every, which name their own seconds between refreshes.
    const seconds = document.querySelector("[data-every]")?.dataset.every ?? Infinity;
    const isDue = waiting.stamp !== stamp || Date.now() - refreshedAt > seconds * 1000;
    if (isDue && !document.hidden && (await refresh())) [stamp, refreshedAt] = [waiting.stamp, Date.now()];
    heardAt = Date.now();
  } catch (error) {
    // Someone has removed what this page shows. For any other failure, the banner goes up once it has lasted.
    if (error.cause === 404 && !leaving && !document.querySelector("form[aria-busy]")) location.reload();
  }
  document.getElementById("cut-off").hidden = Date.now() - heardAt < SILENT_MS;
  busy = false;
}

function announce() {
  const cutOff = !document.getElementById("cut-off").hidden;
  const news = cutOff ? "No connection" : waiting.alarms ? "Alarm" : waiting.calls ? "Call" : waiting.down ? "Down" : "";
  document.title = news ? `(${news}) ${title}` : title;
  if (news) ring(news);
  document.getElementById("unmute")?.toggleAttribute("hidden", audio.state === "running");
  for (const clock of document.querySelectorAll("[data-expires]")) {
    clock.textContent = `${Math.max(0, Math.round(clock.dataset.expires - clockGap - Date.now() / 1000))} s left`;
  }
}

// The next snapshot is asked for only when the last has come, and a camera that stops shows nothing.
function refreshSnapshots() {
  for (const image of document.hidden ? [] : document.querySelectorAll("img[data-snapshot]")) {
    if (!image.complete || Date.now() - image.askedAt < 900) continue;
    image.onload = image.onerror = (event) => (image.hidden = event.type === "error");
    image.askedAt = Date.now();
    image.src = `${image.dataset.snapshot}?at=${image.askedAt}`;
  }
}

for (const part of liveParts()) for (const child of part.children) sources.set(child, sourceOf(child));

function beat() {
  refreshSnapshots();
  poll().then(announce);
}

beat();
new Worker(new URL("metronome.js", import.meta.url)).onmessage = beat;
addEventListener("changed", poll);
addEventListener("beforeunload", () => (leaving = true));

addEventListener("click", ({ target }) => {
  if (target.closest("#print")) print();
  if (!target.closest("#wall")) return;
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
});
addEventListener("fullscreenchange", () => document.body.classList.toggle("wall", !!document.fullscreenElement));
addEventListener("beforeprint", () => document.getElementById("printed-at")?.replaceChildren(new Date().toLocaleString()));
