// Gathers enrolment photos from files, the webcam or a door's camera, and has each checked at once.

import { ask, toast } from "./forms.js";

const picker = document.getElementById("photos");
const form = picker.closest("form");
const files = picker.querySelector("input[type=file]");
const viewfinder = document.getElementById("viewfinder");
const [video, doorView] = viewfinder.children;
const doorCamera = document.getElementById("door-camera");
const shots = new Set();
let taken = 0;
let checking = Promise.resolve(); // one at a time, which leaves connections free for alarms

const faceImage = (src, alt) => Object.assign(new Image(), { src, alt, className: "face medium" });

function add(file) {
  const row = picker.querySelector("template").content.firstElementChild.cloneNode(true);
  const shot = { file, row, face: "", state: "checking" };
  shots.add(shot);
  row.querySelector("strong").textContent = file.name;
  row.querySelector("button").onclick = () => (shots.delete(shot), row.remove());
  picker.querySelector("ul").prepend(row);
  checking = checking.then(() => check(shot));
}

function report(shot, state, text) {
  shot.state = state;
  Object.assign(shot.row.querySelector("p"), { className: `toned ${state}`, textContent: text });
}

async function check(shot) {
  const body = new FormData();
  body.set("csrf_token", form.elements.csrf_token.value);
  body.set("photo", shot.file);
  body.set("face", shot.face);
  try {
    const { face, choices } = await ask(picker.dataset.check, { body });
    if (choices) return offer(shot, choices);
    shot.row.firstElementChild.replaceWith(faceImage(face, ""));
    shot.row.querySelector(".marks").replaceChildren();
    report(shot, "good", "Clear enough to enrol.");
  } catch (error) {
    report(shot, "bad", error.message);
  }
}

function offer(shot, choices) {
  report(shot, "warn", "Several faces. Which one is this person?");
  const buttons = choices.map((face, index) => {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "face-choice" });
    button.append(faceImage(face, `Face ${index + 1}`));
    button.onclick = () => ((shot.face = index), check(shot));
    return button;
  });
  shot.row.querySelector(".marks").replaceChildren(...buttons);
}

function look(view) {
  if (view !== video) video.srcObject?.getTracks().forEach((track) => track.stop());
  if (view !== doorView) delete doorView.dataset.snapshot;
  viewfinder.hidden = !view;
  video.hidden = view !== video;
  doorView.hidden = true; // until a picture has come
}

files.onchange = () => {
  [...files.files].forEach(add);
  files.value = "";
};

document.getElementById("start-webcam").onclick = async () => {
  if (!navigator.mediaDevices) return toast("Browsers allow the webcam only on localhost or over HTTPS.", "bad");
  try {
    look(null);
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: 1280 } } });
    look(video);
  } catch (error) {
    toast(`The webcam cannot be used: ${error.message}`, "bad");
  }
};

doorCamera?.addEventListener("change", () => {
  look(doorCamera.value ? doorView : null);
  if (doorCamera.value) doorView.dataset.snapshot = doorCamera.value;
});

document.getElementById("take-photo").onclick = async () => {
  const view = video.hidden ? doorView : video;
  try {
    const frame = await createImageBitmap(view);
    const canvas = new OffscreenCanvas(frame.width, frame.height);
    canvas.getContext("2d").drawImage(frame, 0, 0);
    add(new File([await canvas.convertToBlob({ type: "image/jpeg", quality: 0.95 })], `Photo ${++taken}`));
  } catch {
    toast("The camera has no picture just now.", "bad");
  }
};

form.addEventListener("submit", (event) => {
  if (![...shots].some((shot) => shot.state === "warn")) return;
  event.preventDefault();
  event.stopPropagation();
  toast("Choose a face in each group photo, or remove that photo.", "bad");
});

form.addEventListener("formdata", ({ formData }) => {
  formData.delete("photo");
  [...shots].filter((shot) => shot.state !== "bad").forEach((shot, number) => {
    formData.append("photo", shot.file);
    formData.append(`face_${number}`, shot.face);
  });
});
