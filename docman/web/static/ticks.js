// Ticks belong to documents and not to places in a list. The tab remembers them for each list, over its pages.

const boxes = () => [...document.querySelectorAll("[data-tick]")];
const list = () => document.querySelector("[data-list]");
const storageKey = () => `ticks ${list().dataset.list}`;
const stored = () => new Set(list() ? JSON.parse(sessionStorage.getItem(storageKey()) ?? "[]") : []);

export function forgetTicks() {
  if (list()) sessionStorage.removeItem(storageKey());
}

export function drawTicks() {
  if (!list()) return;
  const ticked = stored();
  for (const box of boxes()) box.checked = ticked.has(box.value);
  const here = new Set(boxes().filter((box) => box.checked).map((box) => box.value)).size;
  const elsewhere = ticked.size > here ? `, ${ticked.size - here} not on this page` : "";
  const all = document.getElementById("tick-all");
  if (all) all.checked = here > 0 && boxes().every((box) => box.checked);
  document.getElementById("ticked").textContent = ticked.size ? `${ticked.size} ticked${elsewhere}` : all ? "Tick all" : "";
  for (const element of document.querySelectorAll("[data-needs-ticks]")) element.disabled = !ticked.size;
}

addEventListener("change", ({ target }) => {
  if (!target.matches("#tick-all, [data-tick]")) return;
  const changed = target.id === "tick-all" ? boxes() : [target];
  const ticked = stored();
  for (const box of changed) {
    box.checked = target.checked;
    if (box.checked) ticked.add(box.value);
    else ticked.delete(box.value);
  }
  if (list()) sessionStorage.setItem(storageKey(), JSON.stringify([...ticked]));
  drawTicks();
});

addEventListener("click", ({ target }) => {
  if (target.id !== "untick") return;
  forgetTicks();
  drawTicks();
});

// A form that acts on the ticked documents names the field that takes their ids.
addEventListener("formdata", ({ target, formData }) => {
  if (target.dataset.ticksAs) for (const id of stored()) formData.append(target.dataset.ticksAs, id);
}, true);
