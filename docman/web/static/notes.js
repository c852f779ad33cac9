// A note is saved whenever its field is left. Until the server has it, the tab keeps it, and tries again.

import { complain, fetchPage, remark } from "./server.js";

const unsaved = () => JSON.parse(sessionStorage.getItem("notes") ?? "{}");

// The form's other fields say which note it is.
function subjectOf(field) {
  const fields = new URLSearchParams(new FormData(field.form));
  fields.delete("text");
  return String(fields);
}

function keep(subject, text) {
  sessionStorage.setItem("notes", JSON.stringify({ ...unsaved(), [subject]: text }));
}

async function save(subject, text) {
  const body = new URLSearchParams(subject);
  body.set("text", text);
  body.set("back", "/saved");
  try {
    const { page } = await fetchPage("/do/note", { method: "POST", body });
    const problem = page.getElementById("problem").textContent.trim();
    // Among answers, Undo means the last answer. Elsewhere the note takes the bar, with an Undo of its own.
    const takesBar = page.querySelector("#notice form") && !document.querySelector("[data-asks]");
    if (problem) complain(`The note “${text}” cannot be saved. ${problem}`);
    else if (takesBar) document.getElementById("notice").replaceChildren(...page.getElementById("notice").childNodes);
    else remark("Note saved.");
  } catch (error) {
    complain(`The note “${text}” is not saved yet. ${error.message}`);
    return;
  }
  if (unsaved()[subject] === text) keep(subject, undefined);
}

export function drawNotes() {
  const notes = unsaved();
  for (const field of document.querySelectorAll("[data-note]")) field.value = notes[subjectOf(field)] ?? field.value;
  for (const [subject, text] of Object.entries(notes)) save(subject, text);
}

addEventListener("input", ({ target }) => target.matches("[data-note]") && keep(subjectOf(target), target.value));
addEventListener("change", ({ target }) => target.matches("[data-note]") && save(subjectOf(target), target.value));
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("[data-note]")) return;
  event.preventDefault();
  event.target.blur();
});
