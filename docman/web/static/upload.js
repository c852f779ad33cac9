// Sends the files that are dropped or chosen, a few at a time, and shows how far that has come.

import { request } from "./server.js";

const FIRST_BATCH = 2; // files; later batches grow for as long as they are quick
const LARGEST_BATCH = 500;
const BATCH_BYTES = 16 << 20;
const QUICK = 3000; // ms

const $ = (id) => document.getElementById(id);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const waiting = []; // of { path, file }
const tally = { files: 0, sent: 0, added: 0, known: 0, skipped: 0 };
let running = false;

export const isUploading = () => tally.files > 0;

async function filesUnder(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [{ path: entry.fullPath, file: await new Promise(entry.file.bind(entry)) }];
  const [reader, found] = [entry.createReader(), []];
  // A folder is listed in portions, until an empty one.
  for (let entries; (entries = await new Promise(reader.readEntries.bind(reader))).length; ) {
    for (const inner of entries) found.push(...(await filesUnder(inner)));
  }
  return found;
}

function report(list, name, text) {
  const item = document.createElement("li");
  item.append(Object.assign(document.createElement("b"), { textContent: name.replace(/^\//, "") }), `: ${text}`);
  list.append(item);
  list.parentElement.hidden = false;
}

function skip(name, reason) {
  tally.skipped += 1;
  report($("skipped-now"), name, reason);
}

function show() {
  $("adding").hidden = false;
  Object.assign($("meter"), { max: tally.files, value: tally.sent });
  const parts = [`${counted(tally.added, "document")} added`];
  if (tally.known) parts.push(`${tally.known.toLocaleString("en")} already here`);
  if (tally.skipped) parts.push(`${tally.skipped.toLocaleString("en")} skipped`);
  const stage = running ? `Reading, ${tally.sent} of ${counted(tally.files, "file")} done. Keep this page open.` : "Done.";
  $("tally").textContent = `${stage} ${parts.join(", ")}.`;
  $("onward").hidden = running || !(tally.added + tally.known);
}

async function sendBatch(batch) {
  const body = new FormData();
  for (const { path, file } of batch) body.append("files", file, path);
  const response = await request("/api/files", { method: "POST", body });
  const result = await response.json();
  if (!response.ok) throw new Error(result.message);
  tally.added += result.added + result.duplicates;
  tally.known += result.unchanged + result.updated + result.joined;
  const folder = $("drop").dataset.folder;
  if (result.left_out) skip(counted(result.left_out, "document"), "removed earlier, and so left out");
  const place = (one) => [one.file.replace(folder, ""), one.part].filter(Boolean).join(" > ");
  for (const one of result.skipped) skip(place(one), `${one.cause} (${one.without_commands})`);
  for (const one of result.remarks) report($("remarks"), place(one), one.without_commands);
}

function takeBatch(most) {
  const batch = [waiting.shift()];
  let bytes = batch[0].file.size;
  while (batch.length < most && waiting.length && (bytes += waiting[0].file.size) <= BATCH_BYTES) {
    batch.push(waiting.shift());
  }
  return batch;
}

async function add(files) {
  const limit = Number($("drop").dataset.limitMb);
  for (const one of files) {
    if (one.file.size >= limit * 2 ** 20) {
      skip(one.path, `too large (it is over ${limit} MB)`);
    } else {
      waiting.push(one);
      tally.files += 1;
    }
  }
  if (running) return;
  running = true;
  for (let most = FIRST_BATCH; waiting.length; ) {
    show();
    const [batch, start] = [takeBatch(most), performance.now()];
    await sendBatch(batch).catch((error) => batch.forEach(({ path }) => skip(path, `not added. ${error.message}`)));
    tally.sent += batch.length;
    if (performance.now() - start < QUICK) most = Math.min(2 * most, LARGEST_BATCH);
  }
  running = false;
  show();
}

const named = (files) => [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

addEventListener("change", ({ target }) => {
  if (!target.matches("#drop input")) return;
  add(named(target.files));
  target.value = "";
});

for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!$("drop") || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    if (entries.length) Promise.all(entries.map(filesUnder)).then((found) => add(found.flat()));
    else add(named(event.dataTransfer.files));
  });
}

addEventListener("beforeunload", (event) => running && event.preventDefault());
