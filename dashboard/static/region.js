// Draws a camera's region over its preview. The form's four numbers are the truth, so a keyboard does as well.

const form = document.getElementById("camera");
const overlay = document.querySelector("#aim > svg");
const edges = ["left", "top", "right", "bottom"].map((name) => form.elements[name]);
let anchor;

function draw() {
  const [left, top, right, bottom] = edges.map((edge) => Number(edge.value));
  overlay.firstChild.setAttribute("d", `M0 0H100V100H0Z M${left} ${top}V${bottom}H${right}V${top}Z`);
  const frame = { x: left, y: top, width: Math.max(0, right - left), height: Math.max(0, bottom - top) };
  for (const [name, value] of Object.entries(frame)) overlay.lastChild.setAttribute(name, value);
}

function placeOf({ clientX, clientY }) {
  const box = overlay.getBoundingClientRect();
  const percent = (share) => Math.round(Math.min(1, Math.max(0, share)) * 100);
  return [percent((clientX - box.left) / box.width), percent((clientY - box.top) / box.height)];
}

overlay.onpointerdown = (event) => {
  overlay.setPointerCapture(event.pointerId);
  anchor = placeOf(event);
};

overlay.onpointermove = (event) => {
  if (!overlay.hasPointerCapture(event.pointerId)) return;
  const [[x0, y0], [x1, y1]] = [anchor, placeOf(event)];
  if (Math.abs(x1 - x0) < 5 || Math.abs(y1 - y0) < 5) return;
  const region = [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
  edges.forEach((edge, index) => (edge.value = region[index]));
  for (const edge of edges) edge.dispatchEvent(new Event("input", { bubbles: true })); // marks each as unsaved
};

form.addEventListener("input", draw);
form.addEventListener("change", draw); // unsaved values that come back after a reload
draw();
