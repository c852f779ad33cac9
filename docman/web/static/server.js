// Asking the server for a page, and telling the user what came of it.

export const NO_SERVER = "docman does not answer. Is it still running?";

export async function request(address, options) {
  try {
    return await fetch(address, options);
  } catch {
    throw new Error(NO_SERVER);
  }
}

// The page at an address, or the one that a form leads to. Throws if the form or the address is refused.
export async function fetchPage(address, options) {
  const response = await request(address, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok && !response.redirected) {
    const error = new Error(page.getElementById("cause")?.textContent ?? NO_SERVER);
    throw Object.assign(error, { status: response.status });
  }
  return { page, url: new URL(response.url) };
}

export function complain(text) {
  document.getElementById("problem").textContent = text;
  document.getElementById("notice").replaceChildren();
}

export function remark(text) {
  const notice = document.getElementById("notice");
  if (notice.textContent.includes(text)) return;
  notice.append(Object.assign(document.createElement("span"), { textContent: text }));
}
