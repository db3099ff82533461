// Everything from the server enters the page as text, never as markup.
"use strict";

const $ = (id) => document.getElementById(id);
const shownTasks = 500;
let chosen, figuresShown, canSteer = false;

// A fragment is never sent to a server, and unlike a cookie this storage is not shared with other ports.
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) sessionStorage.setItem("token", token);
  history.replaceState(null, "", "/");
}

async function request(path, options = {}) {
  const response = await fetch(path, { ...options, headers: { Authorization: "Bearer " + sessionStorage.getItem("token") } });
  if (response.status === 401) throw new Error("Open the address that gridsweep serve printed, with its token.");
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

async function call(method, args = {}) {
  return (await request("/api/v1/" + method, { method: "POST", body: JSON.stringify(args) })).json();
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function tell(id, text, failed = false) {
  Object.assign($(id), { textContent: text, className: failed ? "error" : "" });
}

// fill changes only the cells that differ, so that a click or a selection survives a refresh.
function fill(table, columns, rows) {
  const cell = (tag, content, number) => element(tag, { className: number ? "number" : "" }, content ?? "");
  const lines = [columns.map((c) => cell("th", c.name, c.number)), ...rows.map((row) => columns.map((c) => cell("td", c.show(row), c.number)))];
  while (table.rows.length > lines.length) table.deleteRow(-1);
  lines.forEach((cells, i) => {
    const line = table.rows[i] ?? table.insertRow();
    if (line.cells.length !== cells.length) line.replaceChildren(...cells);
    else cells.forEach((fresh, j) => fresh.isEqualNode(line.cells[j]) || line.cells[j].replaceWith(fresh));
  });
}

function duration(seconds) {
  if (seconds == null) return "";
  if (seconds < 10) return seconds.toFixed(1) + " s";
  if (seconds < 120) return Math.round(seconds) + " s";
  return seconds < 7200 ? Math.round(seconds / 60) + " min" : (seconds / 3600).toFixed(1) + " h";
}

function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
  return (bytes / 1024 ** power).toFixed(power > 2 ? 1 : 0) + " " + ["B", "KiB", "MiB", "GiB", "TiB"][power];
}

function clock(text) {
  if (!text) return "";
  const time = new Date(text);
  return Date.now() - time < 20 * 3600e3 ? time.toLocaleTimeString("en-GB") : time.toLocaleString([], { dateStyle: "short", timeStyle: "short" });
}

const text = (name, key, show = (x) => x) => ({ name, show: (row) => show(row[key]) });
const number = (name, key, show) => ({ ...text(name, key, show), number: true });
const rounded = (x) => (x == null ? "" : Number(x.toPrecision(3)));

const statusColumns = [
  text("State", "state", (state) => element("span", { className: state }, state)),
  { name: "Runs", show: (row) => element("span", {}, element("progress", { max: row.runs, value: row.finished + row.failed }),
    `${row.finished}/${row.runs}`, element("span", { className: "failed" }, row.failed ? `, ${row.failed} failed` : "")) },
  number("Left", "left_seconds", duration), text("Owner", "owner"), text("Site", "site"), number("Priority", "priority"), number("Queue", "queue_position"),
  text("Submitted", "submitted", clock), text("Started", "started", clock), text("Ended", "ended", clock),
  number("Elapsed", "elapsed_seconds", duration), number("CPU", "cpu_seconds", duration),
  number("Read", "read_bytes", size), number("Written", "written_bytes", size), number("Memory", "memory_bytes", size),
];
const sweepColumns = [
  text("Sweep", "sweep", (name) => element("button", { onclick: () => { chosen = name; tell("steered", ""); refresh(); } }, name)),
  ...statusColumns, text("Note", "note"),
];
const taskColumns = [
  number("Task", "task"), ...statusColumns,
  { name: "Output", show: (row) => (row.started || row.state === "failed" ? element("button", { onclick: () => download(row.task) }, "download") : "") },
  text("Note", "note"),
];
const siteColumns = [
  text("Site", "site"), number("Tasks left", "tasks"), number("Price", "price"), number("Quota (core-hours)", "quota_core_hours"),
  number("Used", "used_core_hours", rounded), number("Cost", "cost", rounded), text("Trouble", "trouble"),
];

async function download(task) {
  try {
    const href = URL.createObjectURL(new Blob([await call("monitor/output", { sweep: chosen, task })], { type: "text/plain" }));
    element("a", { href, download: `${chosen}-task-${task}.txt` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60e3);
  } catch (error) {
    tell("steered", error.message, true);
  }
}

async function showTasks(sweep) {
  const [tasks, sites] = await Promise.all(["tasks", "sites"].map((what) => call("monitor/" + what, { sweep: sweep.sweep })));
  if (sweep.sweep !== chosen) return;
  $("chosen").textContent = chosen;
  $("controls").disabled = !canSteer || sweep.ended != null;
  const order = ["failed", "lost", "running", "paused", "queued", "killed", "interrupted", "done"];
  if (tasks.length > shownTasks) tasks.sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
  fill($("tasks"), taskColumns, tasks.slice(0, shownTasks));
  $("more").textContent = tasks.length > shownTasks ? `${tasks.length - shownTasks} more tasks are not shown; gridsweep status --tasks has them all.` : "";
  fill($("sites"), siteColumns, sites);
  const names = [...new Set(["local", ...sites.map((site) => site.site)])];
  if ($("site-names").children.length !== names.length) $("site-names").replaceChildren(...names.map((value) => element("option", { value })));
}

async function showFigures() {
  const figures = (await call("results/figures")).filter((figure) => !chosen || chosen.startsWith(figure.experiment + "."));
  if (JSON.stringify(figures) === figuresShown) return;
  const images = await Promise.all(figures.map(async (figure) =>
    element("img", { src: URL.createObjectURL(await (await request(figure.path)).blob()), alt: `${figure.experiment}: ${figure.name}` })));
  for (const old of $("figures").children) URL.revokeObjectURL(old.src);
  $("figures").replaceChildren(...images);
  $("no-figures").hidden = figures.length > 0;
  figuresShown = JSON.stringify(figures);
}

async function refresh() {
  try {
    canSteer = (await call("system/access")).steer;
    $("access").textContent = canSteer ? "" : "read-only";
    const sweeps = await call("monitor/sweeps");
    const sweep = sweeps.find((s) => s.sweep === chosen) ?? sweeps.find((s) => !s.ended) ?? sweeps[0];
    chosen = sweep?.sweep;
    fill($("sweeps"), sweepColumns, sweeps);
    sweeps.forEach((s, i) => ($("sweeps").rows[i + 1].ariaCurrent = s === sweep ? "true" : null));
    $("empty").hidden = !($("detail").hidden = !sweep);
    await Promise.all([sweep && showTasks(sweep), showFigures()]);
    document.querySelector("main").hidden = false;
    $("trouble").textContent = "";
  } catch (error) {
    $("trouble").textContent = error instanceof TypeError ? "The server does not answer, so this page is out of date." : error.message;
  }
}

async function steer(verb) {
  const tasks = $("which").value.trim().replace(/^all$/i, "");
  if (verb === "kill" && !confirm(`Kill ${tasks ? "tasks " + tasks : "all tasks"} of ${chosen}? Finished runs are kept.`)) return;
  tell("steered", "Waiting for the order to take effect…");
  try {
    const done = await call("steer/" + verb, { sweep: chosen, tasks: tasks || undefined, to: $(verb + "-to")?.value.trim() });
    tell("steered", `${verb}: ${done.tasks} task(s)` + (done.pending ? `; it has yet to take effect on ${done.pending}` : ""));
  } catch (error) {
    tell("steered", error.message, true);
  }
  refresh();
}

async function ask() {
  tell("asked", "Running…");
  try {
    const { columns, rows, truncated } = await call("results/sql", { sql: $("sql").value });
    const show = (cell) => (cell !== null && typeof cell === "object" ? JSON.stringify(cell) : cell);
    fill($("answer"), columns.map((name) => (typeof rows[0]?.[name] === "number" ? number : text)(name, name, show)), rows);
    tell("asked", `${truncated ? "The first " : ""}${rows.length} row(s)`);
  } catch (error) {
    $("answer").replaceChildren();
    tell("asked", error.message, true);
  }
}

for (const verb of ["pause", "resume", "kill", "priority", "move", "optimise"]) $(verb).onclick = () => steer(verb);
$("ask").onclick = ask;
$("sql").onkeydown = (event) => { if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) ask(); };
onhashchange = takeToken;
takeToken();
(async function poll() {
  await refresh();
  setTimeout(poll, document.hidden ? 10e3 : 1e3);
})();
