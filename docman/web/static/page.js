// Forms and buttons with data-call post JSON to the API; the parts marked data-live are then drawn again.
//
//   data-call   the address to post to
//   data-body   JSON fields, which add to those of ancestors and to the form's inputs
//   data-rename other names for some of those fields
//   data-about  the id of a card whose data-body and ticked boxes are sent too
//   data-done   what to say afterwards
//   data-then   where to go afterwards; {name} stands for a field of the result
//   data-key    the key that presses or focuses an element
//   data-asks   marks a page that puts one document after another to the reviewer
//   data-keeps  marks a field that is saved whenever it is left, apart from the answers
//   data-load   a slow page, whose #part fills this element when it is ready

const PAUSE = 150; // ms without an answer before the server is given slow work
const TOO_SOON = "That came before the next document was shown, so it was not counted.";
const NO_SERVER = "docman does not answer. Is “docman serve” still running?";

let saving = null; // the promise of the call under way, until its result is on the screen
let shownAt = 0;
let filling; // the timer that brings the slow parts up to date
let byPointer = false;

function say(id, text) {
  document.getElementById(id).textContent = text;
}

function remark(text) {
  const said = document.getElementById("notice").textContent;
  if (!said.includes(text)) say("notice", `${said} ${text}`.trim());
}

async function request(address, options) {
  try {
    return await fetch(address, options);
  } catch {
    throw new Error(NO_SERVER);
  }
}

async function post(address, fields) {
  const body = JSON.stringify(fields);
  // A small request may outlive the page, so an answer survives closing the tab.
  const keepalive = body.length < 10000;
  const headers = { "content-type": "application/json" };
  const response = await request(address, { method: "POST", headers, body, keepalive });
  const result = await response.json().catch(() => ({ message: NO_SERVER }));
  if (!response.ok) throw new Error(result.message);
  return result;
}

async function load(address) {
  const response = await request(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error(page.getElementById("cause")?.textContent ?? NO_SERVER);
  return page;
}

function fieldsOf(form, button) {
  let fields = {};
  for (let element = button; element; element = element.parentElement) {
    fields = { ...JSON.parse(element.dataset.body ?? "{}"), ...fields };
  }
  const about = document.getElementById(button.closest("[data-about]")?.dataset.about);
  fields = { ...JSON.parse(about?.dataset.body ?? "{}"), ...fields };
  for (const input of [...(form?.elements ?? []), ...(about?.querySelectorAll("input") ?? [])]) {
    const name = input.dataset.field ?? input.name;
    if (!name || input.type === "hidden") continue;
    if (input.type !== "checkbox") fields[name] = input.value;
    else if (input.checked) (fields[name] ??= []).push(input.value);
  }
  const renamed = JSON.parse(button.dataset.rename ?? "{}");
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [renamed[name] ?? name, value]));
}

function remarksOn(result) {
  if (result.undone) return [`Undone: ${result.summary.replace(`${result.ids[0]}: `, "")}.`];
  const replaced = [...new Set(Object.values(result.replaced ?? {}))];
  return [
    result.created && `“${result.category}” is a new category.`,
    result.similar_name && `There is also “${result.similar_name}”; undo if you meant that one.`,
    replaced.length && `This replaces the earlier label “${replaced.join("”, “")}”.`,
  ];
}

// A page opened at one document goes on to the next, and an undo goes back to the one that it was about.
function addressAfter(result) {
  const address = new URL(location);
  if (document.querySelector("[data-asks]")) {
    address.searchParams.delete("id");
    const wasAnswer = result.undone && ["label", "skip"].includes(result.kind);
    if (wasAnswer && result.ids.length) address.searchParams.set("id", result.ids[0]);
  }
  return address;
}

async function redraw(address) {
  const page = await load(address);
  const focused = document.activeElement.id;
  const live = (root) => [...root.querySelectorAll("[data-live]")];
  const names = (root) => live(root).map((part) => part.id).join();
  if (names(page) === names(document)) {
    for (const part of live(page)) document.getElementById(part.id).replaceWith(part);
  } else {
    document.querySelector("main").replaceWith(page.querySelector("main"));
  }
  history.replaceState(null, "", address);
  // After a click, the space bar should scroll and not press the next document's button.
  if (focused && !byPointer) document.getElementById(focused)?.focus({ preventScroll: true });
  if (document.querySelector("[data-asks]")) scrollTo(0, 0);
  say("spoken", document.getElementById("title")?.textContent ?? "");
  shownAt = performance.now();
}

// Resolves to whether the change was saved.
async function call(form, button) {
  const { call: address, done, then } = { ...form?.dataset, ...button.dataset };
  const fields = fieldsOf(form, button);
  // Keys that follow belong to the next document, so its field is emptied now and not after the reply.
  const naming = form?.closest("[data-asks]") && form.elements.category;
  if (naming) {
    naming.value = "";
    naming.blur();
  }
  let result;
  say("notice", "");
  try {
    result = await post(address, fields);
  } catch (error) {
    say("problem", `${"undo" in button.dataset ? "Not undone" : "Not saved"}. ${error.message}`);
    if (naming) naming.value = fields.category;
    return false;
  }
  say("problem", "");
  if (then) location.assign(then.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(result[name])));
  else await show(result, done);
  if (!naming) form?.reset();
  return true;
}

async function show(result, done) {
  [done, ...remarksOn(result)].filter(Boolean).forEach(remark);
  try {
    await redraw(addressAfter(result));
  } catch (error) {
    // What is on the screen has been answered, and must not take the answer meant for the next one.
    document.querySelector("[data-asks]")?.setAttribute("inert", "");
    say("problem", `Saved, but the page could not be updated. ${error.message} Reload the page to go on.`);
  }
}

// One call at a time. An answer is never kept for later, as it would go to a document that nobody has seen.
async function act(form, button, event) {
  if ("undo" in button.dataset) {
    // If the answer that it follows has failed, an undo would take back the one before.
    while (saving) if (!(await saving)) return;
  } else if (saving || event.timeStamp < shownAt || event.detail > 1) {
    if (document.querySelector("[data-asks]")) remark(TOO_SOON);
    return;
  }
  document.body.ariaBusy = "true";
  clearTimeout(filling);
  saving = call(form, button).finally(() => {
    saving = document.body.ariaBusy = null;
    countTicks();
    filling = setTimeout(fillSlowParts, PAUSE);
  });
}

async function keep(input) {
  try {
    await post(input.dataset.call, { ...JSON.parse(input.dataset.body), [input.name]: input.value });
    say("notice", input.dataset.done);
  } catch (error) {
    say("problem", `Not saved: “${input.value}”. ${error.message}`);
  }
}

function countTicks() {
  const count = document.querySelectorAll("[data-tick]:checked").length;
  for (const element of document.querySelectorAll("[data-needs-ticks]")) element.disabled = !count;
  const counter = document.getElementById("ticked");
  if (counter) counter.textContent = count ? `${count} ticked` : "Tick all";
}

function fillSlowParts() {
  const askedAt = shownAt;
  for (const element of document.querySelectorAll("[data-load]")) {
    load(element.dataset.load)
      .then((page) => page.getElementById("part"), (error) => error.message)
      .then((content) => askedAt === shownAt && element.replaceChildren(content));
  }
}

document.addEventListener("submit", (event) => {
  const [form, button] = [event.target, event.submitter];
  if (!(button?.dataset.call ?? form.dataset.call)) return;
  event.preventDefault();
  act(form, button, event);
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[type=button][data-call]");
  if (button) act(null, button, event);
});

document.addEventListener("pointerdown", () => (byPointer = true));

document.addEventListener("change", ({ target }) => {
  if (target.id === "tick-all") {
    for (const box of document.querySelectorAll("[data-tick]")) box.checked = target.checked;
  } else if (target.matches("[data-keeps]")) {
    keep(target);
  } else if (target.closest(".filters") && byPointer) {
    target.form.requestSubmit(); // arrow keys change a list at every step, so they wait for the button
  }
  countTicks();
});

document.addEventListener("keydown", (event) => {
  byPointer = false;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.matches("[data-keeps]"))) event.target.blur();
    return;
  }
  // The number row counts by position, since some layouts have its digits on Shift.
  const keys = [event.key.toLowerCase(), event.code.match(/^Digit(\d)$/)?.[1]];
  const keyed = [...document.querySelectorAll("[data-key]")];
  const target = keys.map((key) => keyed.find((element) => element.dataset.key === key)).find(Boolean);
  const presses = event.key === "Enter" && event.target.matches("button");
  if (target || (presses && event.repeat)) event.preventDefault();
  if (!target || event.repeat || target.disabled || target.closest("[inert]")) return;
  if (target.matches("input:not([type=checkbox])")) target.focus();
  else if (target.dataset.call) act(null, target, event);
  else target.click();
});

countTicks();
fillSlowParts();
