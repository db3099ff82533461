// What the page's parts share, and the watch on the server.
// Everything from the server enters the page as text, never as markup.
"use strict";

const $ = (id) => document.getElementById(id);
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

// server is what the last look at it showed. Each of watchers is called after every look.
const server = { answers: false, canSteer: false };
const watchers = [];
// patience is how long the server may take over a question that needs no work.
const patience = 3000;

// The address's fragment says what is shown, so that a reload or a link gives the same view.
const address = () => new URLSearchParams(location.hash.slice(1));
const pathOf = (state) => (state.size > 0 ? "/#" + state : "/");

// A fragment is never sent to a server, and unlike a cookie this storage is not shared with other ports.
function takeToken() {
  const state = address();
  if (state.get("token")) sessionStorage.setItem("token", state.get("token"));
  state.delete("token");
  history.replaceState(null, "", pathOf(state));
}

function refusal() {
  const cause = sessionStorage.getItem("token")
    ? "The server refused this page's token. It is wrong, or from an earlier start of the server."
    : "This page has no token.";
  return cause + " Open an address that the running gridsweep serve printed.";
}

// A whole number past 2^53, such as a seed, would lose its last digits as a Number.
function keepDigits(_, value, context) {
  const isLong = typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source ?? "");
  return isLong ? BigInt(context.source) : value;
}

async function call(method, args = {}, limit = 180e3) {
  let response, text;
  try {
    response = await fetch("/api/v1/" + method, {
      method: "POST", body: JSON.stringify(args), signal: AbortSignal.timeout(limit),
      headers: { Authorization: "Bearer " + sessionStorage.getItem("token") },
    });
    text = await response.text();
  } catch {
    throw new Error("The server does not answer, so this page is out of date.");
  }
  if (response.status === 401) throw new Error(refusal());
  const answer = JSON.parse(text, keepDigits);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function tell(id, text, failed = false) {
  Object.assign($(id), { textContent: text, className: failed ? "error" : "" });
}

// patch replaces only the children that differ, so that a click, a selection or an open list survives a refresh.
function patch(parent, children) {
  while (parent.children.length > children.length) parent.lastElementChild.remove();
  children.forEach((fresh, i) => {
    const old = parent.children[i];
    if (old?.open) fresh.open = true;
    if (!old) parent.append(fresh);
    else if (!fresh.isEqualNode(old)) old.replaceWith(fresh);
  });
}

// fill patches a table. A column has a name, a function that shows a row's cell, and perhaps a style.
function fill(table, columns, rows) {
  const cell = (tag, column, content) => element(tag, { className: column.style ?? "" }, content ?? "");
  const lines = [columns.map((c) => cell("th", c, c.name)), ...rows.map((row) => columns.map((c) => cell("td", c, c.show(row))))];
  while (table.rows.length > lines.length) table.deleteRow(-1);
  lines.forEach((cells, i) => patch(table.rows[i] ?? table.insertRow(), cells));
}

function save(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}

// latest makes a function whose calls can tell if a later one has begun, so that a slow answer never replaces a newer.
function latest(work) {
  let calls = 0;
  return (...args) => {
    const own = ++calls;
    return work(() => own !== calls, ...args);
  };
}

// alone makes a function that does nothing while its last call is still under way.
function alone(work) {
  let busy = false;
  return async () => {
    if (busy) return;
    busy = true;
    try {
      await work();
    } finally {
      busy = false;
    }
  };
}

// watch waits for no other request, so it notices a server that hangs.
async function watch() {
  try {
    server.canSteer = (await call("system/access", {}, patience)).steer;
    server.answers = true;
    $("access").textContent = server.canSteer ? "" : "read-only";
    $("trouble").textContent = "";
  } catch (error) {
    server.answers = false;
    if ($("trouble").textContent !== error.message) $("trouble").textContent = error.message;
  }
  for (const watcher of watchers) watcher();
  setTimeout(watch, document.hidden ? 10e3 : 1e3);
}

// goTo takes the keyboard along.
function goTo(id) {
  $(id).focus({ preventScroll: true });
  $(id).scrollIntoView();
}

for (const button of document.querySelectorAll("nav button")) button.onclick = () => goTo(button.dataset.to);
addEventListener("hashchange", takeToken);
takeToken();
addEventListener("DOMContentLoaded", watch);
