// The marks on a sheet of checks outlast a reload. Each is kept under its document and the guess that it judges.

const stored = () => JSON.parse(sessionStorage.getItem("marks") ?? "{}");
const property = (field) => (field.type === "checkbox" ? "checked" : "value");
const keyOf = (field) => `${field.name} ${field.closest("[data-marks]").dataset.marks}`;
const MARK = "[data-marks] input:not([type=hidden])";

export function drawMarks() {
  const marks = stored();
  for (const field of document.querySelectorAll(MARK)) {
    if (keyOf(field) in marks) field[property(field)] = marks[keyOf(field)];
  }
}

// Call when the sheet has been saved.
export function forgetMarks() {
  const marks = stored();
  for (const field of document.querySelectorAll(MARK)) delete marks[keyOf(field)];
  sessionStorage.setItem("marks", JSON.stringify(marks));
}

addEventListener("input", ({ target }) => {
  if (!target.matches(MARK)) return;
  sessionStorage.setItem("marks", JSON.stringify({ ...stored(), [keyOf(target)]: target[property(target)] }));
});
