// The sweeps, their tasks and the controls.
"use strict";

const shownTasks = 500;
// The top of the page has room for so many sweeps, and so many tasks of each.
const nowSweeps = 4, nowTasks = 8;
// chosen is the full name of the sweep that the controls act on. Once it is set, only a click changes it.
let chosen;
// sweeps are all that the warehouse has, as last seen, and shownSweep the one whose tasks are on the page.
let sweeps = [], shownSweep;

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
  if (Date.now() - time < 20 * 3600e3) return time.toLocaleTimeString("en-GB");
  return time.toLocaleString([], { dateStyle: "short", timeStyle: "short" });
}

const experimentOf = (sweep) => sweep.sweep.slice(0, sweep.sweep.lastIndexOf("."));
const numberOf = (sweep) => Number(sweep.sweep.slice(sweep.sweep.lastIndexOf(".") + 1));
const isOpen = (sweep) => !sweep.ended && sweep.state !== "lost";
const newestOf = (experiment) => sweeps.filter((s) => experimentOf(s) === experiment).sort((a, b) => numberOf(b) - numberOf(a))[0];

const plain = (name, key, show = (x) => x ?? "") => ({ name, show: (row) => show(row[key]) });
const number = (name, key, show) => ({ ...plain(name, key, show), style: "number" });
const wrapped = (name, key) => ({ ...plain(name, key), style: "wraps" });
// stacked puts two columns in one, so that the tables fit a narrow window.
const stacked = (a, b) => ({ name: a.name + "\n" + b.name, show: (row) => a.show(row) + "\n" + b.show(row), style: a.style });
const rounded = (x) => (x == null ? "" : Number(x.toPrecision(3)));

const statusColumns = [
  plain("State", "state", (state) => element("span", { className: state }, state)),
  {
    name: "Runs",
    show: (row) => element("span", {}, `${row.finished}/${row.runs}`,
      element("span", { className: "failed" }, row.failed ? `, ${row.failed} failed` : ""),
      element("progress", { max: row.runs, value: row.finished + row.failed })),
  },
  number("Left", "left_seconds", duration),
  stacked(wrapped("Site", "site"), plain("Owner", "owner")),
  stacked(number("Priority", "priority"), number("Queue", "queue_position")),
  plain("Submitted", "submitted", (time) => clock(time).replace(", ", "\n")),
  stacked(plain("Started", "started", clock), plain("Ended", "ended", clock)),
  stacked(number("Elapsed", "elapsed_seconds", duration), number("CPU", "cpu_seconds", duration)),
  stacked(number("Read", "read_bytes", size), number("Written", "written_bytes", size)),
  number("Memory", "memory_bytes", size),
];
const sweepColumns = [
  { ...plain("Sweep", "sweep", (name) => element("button", { onclick: () => choose(name) }, name)), style: "wraps" },
  ...statusColumns, wrapped("Note", "note"),
];
const hasOutput = (task) => task.started || task.state === "failed";
const taskColumns = [
  number("Task", "task"), ...statusColumns,
  { name: "Output", show: (row) => (hasOutput(row) ? element("button", { value: row.task, onclick: () => downloadOutput(row.task) }, "download") : "") },
  wrapped("Note", "note"),
];
const siteColumns = [
  plain("Site", "site"), number("Tasks left", "tasks"), number("Price", "price"), number("Quota (core-hours)", "quota_core_hours"),
  number("Used", "used_core_hours", rounded), number("Cost", "cost", rounded), wrapped("Trouble", "trouble"),
];

async function downloadOutput(task) {
  const sweep = shownSweep.sweep;
  try {
    save(`${sweep}-task-${task}.txt`, await call("monitor/output", { sweep, task }));
  } catch (error) {
    tell("steered", `${sweep}: ${error.message}`, true);
  }
}

function choose(name) {
  chosen = name;
  $("which").value = "";
  tell("steered", "");
  enableControls();
  refreshSweeps();
}

function enableControls() {
  const steerable = shownSweep !== undefined && shownSweep.sweep === chosen && shownSweep.ended == null;
  $("controls").disabled = !(server.answers && server.canSteer && steerable);
}

// offerSuccessor says that the chosen sweep is no longer its experiment's newest, and leaves the choice to the user.
function offerSuccessor() {
  const newest = newestOf(experimentOf({ sweep: chosen }));
  const [text, button] = $("superseded").children;
  $("superseded").hidden = newest?.sweep === chosen;
  text.textContent = `${chosen} ${shownSweep ? "is " + shownSweep.state : "is gone"}.`;
  button.hidden = !newest;
  button.textContent = `Show ${newest?.sweep}, its experiment's newest sweep`;
  button.onclick = () => choose(newest.sweep);
}

async function showTasks(sweep) {
  const monitor = (what) => (sweep ? call("monitor/" + what, { sweep: sweep.sweep }) : []);
  const [tasks, sites] = await Promise.all([monitor("tasks"), monitor("sites")]);
  if (sweep && sweep.sweep !== chosen) return;
  shownSweep = sweep;
  $("chosen").textContent = chosen;
  offerSuccessor();
  const order = ["failed", "lost", "running", "paused", "queued", "killed", "interrupted", "done"];
  const hidden = tasks.length - shownTasks;
  if (hidden > 0) tasks.sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
  fill($("tasks"), taskColumns, tasks.slice(0, shownTasks));
  tell("more", hidden > 0 ? `${hidden} more tasks are not shown; gridsweep status --tasks has them all.` : "");
  fill($("sites"), siteColumns, sites);
  const names = [...new Set(["local", ...sites.map((site) => site.site)])];
  if ([...$("site-names").children].map((option) => option.value).join() !== names.join()) {
    $("site-names").replaceChildren(...names.map((value) => element("option", { value })));
  }
}

function progressOf(sweep) {
  const share = Math.floor((100 * (sweep.finished + sweep.failed)) / sweep.runs);
  const parts = [`${sweep.finished} of ${count(sweep.runs, "run")} finished`];
  if (sweep.failed > 0) parts.push(`${sweep.failed} failed`);
  parts.push(`${share}% done`);
  if (sweep.left_seconds != null) parts.push(`about ${duration(sweep.left_seconds)} left`);
  return (sweep.state === "paused" ? "paused: " : "") + parts.join(", ");
}

function runningOf(tasks) {
  const running = tasks.filter((task) => task.state === "running");
  const shown = running.slice(0, nowTasks).map((task) => `task ${task.task} on ${task.site} (${task.finished}/${task.runs})`);
  if (running.length > nowTasks) shown.push(`and ${running.length - nowTasks} more`);
  return running.length > 0 ? "Running: " + shown.join(", ") : "No task is running.";
}

// showNow puts the work that is under way at the top of the page.
async function showNow(open) {
  const shown = open.slice(0, nowSweeps);
  const tasks = await Promise.all(shown.map(({ sweep }) => call("monitor/tasks", { sweep })));
  const steerFrom = (name) => () => {
    choose(name);
    goTo("live");
  };
  patch($("under-way"), shown.flatMap((sweep, i) => [
    element("button", { onclick: steerFrom(sweep.sweep), title: "Its tasks and controls" }, sweep.sweep),
    element("progress", { max: sweep.runs, value: sweep.finished + sweep.failed }),
    element("span", {}, progressOf(sweep)),
    element("div", { className: "quiet" }, runningOf(tasks[i])),
  ]));
  $("more-now").textContent = open.length > nowSweeps ? `Sweeps, below, has ${open.length - nowSweeps} more.` : "";
  $("now").hidden = open.length === 0;
}

const refreshSweeps = alone(async () => {
  const main = document.querySelector("main");
  try {
    sweeps = await call("monitor/sweeps", { all: true });
    const listed = sweeps.filter((s) => s.sweep === chosen || isOpen(s) || s === newestOf(experimentOf(s)));
    chosen ??= (listed.find((s) => !s.ended) ?? listed[0])?.sweep;
    await showNow(listed.filter(isOpen));
    showAbout();
    fill($("sweeps"), sweepColumns, listed);
    listed.forEach((s, i) => ($("sweeps").rows[i + 1].ariaCurrent = s.sweep === chosen ? "true" : null));
    $("empty").hidden = listed.length > 0;
    $("detail").hidden = !chosen;
    if (chosen) await showTasks(listed.find((s) => s.sweep === chosen));
  } catch (error) {
    shownSweep = undefined;
    tell("more", error.message, true);
  }
  main.hidden = false;
  enableControls();
});

async function steer(verb) {
  const sweep = chosen, tasks = $("which").value.trim().replace(/^all$/i, "");
  if (verb === "kill" && !confirm(`Kill ${tasks ? "tasks " + tasks : "all tasks"} of ${sweep}? Finished runs are kept.`)) return;
  tell("steered", `${sweep}: waiting for the order to take effect…`);
  try {
    const done = await call("steer/" + verb, { sweep, tasks: tasks || undefined, to: $(verb + "-to")?.value.trim() }, 60e3);
    const pending = done.pending ? `; it has yet to take effect on ${done.pending}` : "";
    tell("steered", `${done.sweep}: ${verb}: ${count(done.tasks, "task")}${pending}`);
  } catch (error) {
    tell("steered", `${sweep}: ${verb}: ${error.message}`, true);
  }
  refreshSweeps();
}

for (const verb of ["pause", "resume", "kill", "priority", "move", "optimise"]) $(verb).onclick = () => steer(verb);
watchers.push(enableControls, () => server.answers && refreshSweeps());
