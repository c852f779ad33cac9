// The server draws every page whole, and every change is a form. This script posts the form and swaps in the page
// that the reply leads to. What else it does is for the keyboard and for slow parts:
//
//   data-key    the key that presses or focuses an element
//   data-asks   marks a page that puts one document after another to the reviewer
//   data-load   a slow page, whose #part fills this element when it is ready

import { drawMarks, forgetMarks } from "./marks.js";
import { drawNotes } from "./notes.js";
import { NO_SERVER, complain, fetchPage, remark } from "./server.js";
import { drawTicks, forgetTicks } from "./ticks.js";
import { isUploading } from "./upload.js";

const PAUSE = 150; // ms without an answer before the server is given slow work
const TOO_SOON = "That came before the next document was shown, so it was not counted.";
const TEXT_FIELD = "input:not([type=checkbox], [type=radio]), textarea, select";

const $ = (selector) => document.querySelector(selector);

let drawn = $("#page").innerHTML; // as the server sent it
let drawnAt = 0;
let sending = null; // the form under way: whether it is an undo, and what was pressed meanwhile
let byPointer = false;

function swap(page) {
  const [before, after] = [$("#page"), page.getElementById("page")];
  drawn = after.innerHTML;
  drawnAt = performance.now();
  // A slow part keeps its place until its successor is ready, so that the page does not jump.
  for (const part of after.querySelectorAll("[data-load]")) {
    const old = before.querySelector(`#${part.id}[data-load]`);
    if (old) part.replaceChildren(...old.childNodes);
    part.inert = Boolean(old);
  }
  const focused = document.activeElement;
  const wasTyping = focused.matches("#name, input[data-key]") && focused.value !== focused.defaultValue;
  before.replaceWith(after);
  document.title = page.title;
  const successor = focused.id && document.getElementById(focused.id);
  if (successor && wasTyping) successor.value = focused.value;
  // After a click, the space bar should scroll and not press the next document's button.
  if (successor && (wasTyping || (!byPointer && focused.matches("button")))) successor.focus({ preventScroll: true });
  $("#spoken").textContent = ["#problem", "#notice", "#title"].map((id) => $(id)?.textContent ?? "").join(" ");
  prepare(PAUSE);
}

function prepare(pause) {
  drawTicks();
  drawMarks();
  drawNotes();
  const page = $("#page");
  setTimeout(() => page.isConnected && !sending && page.querySelectorAll("[data-load]").forEach(fill), pause);
}

async function fill(part) {
  try {
    part.replaceChildren((await fetchPage(part.dataset.load)).page.getElementById("part"));
  } catch (error) {
    part.replaceChildren(error.message);
  }
  part.inert = false;
}

// Another tab or another person may have changed something while this page was out of sight.
async function refresh() {
  const [at, address] = [drawnAt, location.href];
  const isFilledIn = [...document.querySelectorAll("input:not([data-tick], #tick-all)")].some(
    (field) => (field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue),
  );
  if (sending || isFilledIn || isUploading()) return;
  const { page } = await fetchPage(address).catch(() => ({}));
  if (page && !sending && at === drawnAt && page.getElementById("page").innerHTML !== drawn) swap(page);
}

// Resolves to whether the change was made.
async function send(form, button, address) {
  const fields = new URLSearchParams(new FormData(form, button));
  fields.set("back", location.pathname + location.search);
  // Keys that follow belong to the next document, so the name field is emptied now and not after the reply.
  const nameField = form.closest("[data-asks]") && $("#name");
  const typedName = nameField?.value;
  if (nameField) {
    nameField.value = "";
    nameField.blur();
  } else if (document.activeElement.matches(TEXT_FIELD)) {
    document.activeElement.blur();
  }
  try {
    const { page, url } = await fetchPage(address, { method: "POST", body: fields });
    const isMade = !page.getElementById("problem").textContent.trim();
    // A question about a name is put beside the form as it was filled in. Drawn afresh, it would lose what was typed.
    if (page.querySelector("#problem form")) {
      for (const id of ["problem", "notice"]) $(`#${id}`).replaceChildren(...page.getElementById(id).childNodes);
      prepare(0);
      return false;
    }
    if (isMade && fields.has("ids")) forgetTicks();
    if (isMade && fields.has("guess")) forgetMarks();
    if (url.pathname !== location.pathname) {
      location.assign(url);
      return new Promise(() => {}); // nothing more may be sent from this page
    }
    history.replaceState(null, "", url);
    swap(page);
    if ($("[data-asks]")) scrollTo(0, 0);
    return isMade;
  } catch (error) {
    // Without a reply the change may have been made. Sending it again is safe, as it names what it means.
    complain(`${error.message === NO_SERVER ? "Perhaps not saved" : "Not saved"}. ${error.message}`);
    if (nameField) nameField.value = typedName;
    prepare(0);
    return false;
  }
}

// One change at a time. An answer is never kept for later, as it would go to a document that nobody has seen.
async function submit(form, button, address) {
  const isUndo = address === "/do/undo";
  if (sending) return pressedWhileSending(isUndo);
  sending = { isUndo };
  document.body.ariaBusy = "true";
  const isMade = await send(form, button, address);
  const { thenUndo, tooSoon } = sending;
  sending = document.body.ariaBusy = null;
  if (tooSoon && $("[data-asks]")) remark(TOO_SOON);
  if (thenUndo && isMade) $("#key-undo")?.click();
}

// Undo straight after an answer means that answer, and waits for it.
function pressedWhileSending(isUndo) {
  if (isUndo && !sending.isUndo && $("[data-asks]")) sending.thenUndo = true;
  else sending.tooSoon = true;
}

// Where a name can be typed, no shortcut is a letter. So a letter always starts a name, and so does a spare digit.
function startsName(event, target) {
  const isLetter = /^(\p{L}|Dead|Process)$/u.test(event.key); // the last two are an accent key and an input method
  return $("#name:enabled") && (isLetter || (!target && /^\d$/.test(event.key)));
}

function onKey(event) {
  byPointer = false;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches(TEXT_FIELD)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.shiftKey && event.key.startsWith("Arrow")) return; // that selects text
  // The number row counts by position, since some layouts have its digits on Shift.
  const keys = [event.key.toLowerCase(), event.code.match(/^Digit(\d)$/)?.[1]];
  const keyed = [...document.querySelectorAll("[data-key]")];
  const target = keys.map((key) => keyed.find((element) => element.dataset.key === key)).find(Boolean);
  if (startsName(event, target)) return $("#name").focus();

  if (target || (event.repeat && event.key === "Enter")) event.preventDefault();
  if (!target || event.repeat) return;
  if (target.matches(TEXT_FIELD)) target.focus();
  else if (!target.matches("button")) target.click();
  else if (sending) pressedWhileSending(target.id === "key-undo");
  else if (event.timeStamp < drawnAt) remark(TOO_SOON);
  else target.click();
}

addEventListener("keydown", onKey);
addEventListener("pointerdown", () => (byPointer = true));

addEventListener("submit", (event) => {
  const [form, button] = [event.target, event.submitter];
  if ((button?.getAttribute("formmethod") ?? form.getAttribute("method")) !== "post") return;
  event.preventDefault();
  submit(form, button, button?.getAttribute("formaction") ?? form.getAttribute("action"));
});

// The second click of a double click may land on the next page's button.
addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());

// The answers to a question about a name send the form as it was, so they go once it is changed.
addEventListener("input", () => document.querySelectorAll("#problem form").forEach((form) => form.remove()));

// Arrow keys change a list at every step, so they wait for the form's button.
addEventListener("change", ({ target }) => target.closest(".filters") && byPointer && target.form.requestSubmit());

// A picture that cannot be drawn leaves no gap.
const hidePicture = (image) => image.closest?.(".picture")?.remove();
addEventListener("error", ({ target }) => hidePicture(target), true);
for (const image of document.images) if (image.complete && !image.naturalWidth && image.loading !== "lazy") hidePicture(image);

addEventListener("pageshow", (event) => event.persisted && location.reload());
document.addEventListener("visibilitychange", () => document.hidden || refresh());
prepare(0);
