// The experiments, with their conclusions and figures.
"use strict";

// experiment is the name of the one that is shown, and shownState what was known of it when it was last loaded.
let experiment, shownState, experiments = [];

// stateOf changes when an experiment is worth loading again: with its plan, its newest sweep's state, and the first failure.
function stateOf(name) {
  const sweep = newestOf(name);
  return JSON.stringify([experiments.find((e) => e.experiment === name), sweep?.sweep, sweep?.ended, sweep?.failed > 0]);
}

const refreshExperiments = alone(async () => {
  if (document.querySelector("main").hidden) return; // The sweeps have yet to be seen.
  try {
    const listed = await call("results/experiments");
    if (JSON.stringify(listed) !== JSON.stringify(experiments)) {
      experiments = listed;
      const buttons = listed.map((e) => element("button", { onclick: () => showExperiment(e.experiment) }, e.experiment));
      $("experiments").replaceChildren(...buttons);
      markExperiment();
      listTables();
    }
    $("no-experiments").hidden = listed.length > 0;
    const first = listed.find((e) => chosen && e.experiment === experimentOf({ sweep: chosen })) ?? listed[0];
    const name = experiment ?? first?.experiment;
    if (name && stateOf(name) !== shownState) await showExperiment(name);
  } catch (error) {
    tell("loaded", error.message, true);
  }
});

function markExperiment() {
  for (const button of $("experiments").children) button.ariaCurrent = button.textContent === experiment ? "true" : null;
}

const showExperiment = latest(async (outdated, name) => {
  const isNew = name !== experiment;
  experiment = name;
  shownState = stateOf(name);
  markExperiment();
  $("shown").textContent = name;
  $("again").hidden = false;
  if (isNew) {
    $("experiment").hidden = true;
    $("about").textContent = "";
  }
  tell("loaded", "Loading…");
  try {
    const overview = await call("results/summary", { experiment: name });
    if (outdated()) return;
    showOverview(name, overview);
    offerChoices(overview, isNew);
    $("experiment").hidden = false;
    tell("loaded", "");
    drawOwn();
  } catch (error) {
    if (!outdated()) tell("loaded", error.message, true);
  }
});

function fillGrid(table, grid, firstNumber) {
  const columns = (grid.columns ?? []).map((name, i) => ({ name, show: (row) => String(row[i]), style: i >= firstNumber ? "number" : "" }));
  fill(table, columns, grid.rows ?? []);
}

function showOverview(name, overview) {
  const listed = experiments.find((e) => e.experiment === name);
  $("about").textContent = `study ${listed.study}; ${count(listed.scenarios, "scenario")}; ${overview.finished} of ${listed.runs} runs finished`;
  const items = (texts) => texts.filter(Boolean).map((text) => element("li", {}, text));
  $("found").replaceChildren(...items([overview.answers, overview.tally, overview.findings, overview.remarks, overview.winners].flat()));
  $("doubts").replaceChildren(...items([...(overview.doubts ?? []).map((doubt) => doubt.text), ...(overview.warnings ?? [])]));
  $("doubts").hidden = $("doubts").children.length === 0;

  $("failed").hidden = !overview.failures.rows;
  fillGrid($("failures"), overview.failures, Infinity);
  $("judged").hidden = !overview.claims;
  fill($("claims"), [
    { name: "verdict", show: (claim) => element("span", { className: claim.standing }, claim.standing) },
    { name: "claim", show: (claim) => claim.name },
    { name: "statement", show: (claim) => claim.statement + (claim.readings ? ` (${claim.readings})` : "") },
  ], overview.claims ?? []);

  fillGrid($("summary"), overview.summary, 1);
  const more = overview.hidden;
  $("summary-note").textContent = "Means with their intervals; † never settles; – has no value." + (more > 0 ? ` ${more} more are in ${name}_summary.` : "");
  $("figures").replaceChildren(...(overview.figures ?? []).map((f) => figureOf(f.name, f.source, { experiment: name, name: f.name })));
}

// figureOf makes a picture that a click enlarges. Its files are drawn from these arguments when they are asked for.
function figureOf(name, src, args) {
  const enlarge = () => {
    Object.assign($("enlarged").querySelector("img"), { src, alt: name });
    $("enlarged").showModal();
  };
  const download = async (format) => {
    try {
      const { content } = await call("results/figure", { ...args, format });
      save(`${args.experiment}-${name}.${format}`, Uint8Array.from(atob(content), (c) => c.charCodeAt(0)));
    } catch (error) {
      caption.append(element("div", { className: "error" }, error.message));
    }
  };
  const links = ["png", "svg", "pdf", "csv"].map((format) => element("button", { className: format, onclick: () => download(format) }, format));
  const caption = element("figcaption", {}, name, ...links);
  return element("figure", {}, element("button", { onclick: enlarge, title: "Enlarge" }, element("img", { src, alt: name })), caption);
}

// offerChoices keeps what the user has chosen, unless the experiment is another.
function offerChoices(overview, isNew) {
  const params = ["", ...(overview.params ?? [])];
  for (const [id, values] of [["metric", overview.metrics ?? []], ["x", params], ["group", params]]) {
    const kept = $(id).value;
    $(id).replaceChildren(...values.map((value) => element("option", { value }, value || "automatic")));
    if (!isNew && values.includes(kept)) $(id).value = kept;
  }
  if (isNew) $("kind").value = $("scale").value = "";
}

const drawOwn = latest(async (outdated) => {
  $("x").disabled = ["series", "cdf"].includes($("kind").value);
  const args = { experiment };
  for (const key of ["metric", "x", "group", "kind", "scale"]) args[key] = $(key).disabled ? "" : $(key).value;
  tell("drawn", "Drawing…");
  tell("copied", "");
  let drawn;
  try {
    drawn = await call("results/figure", args);
  } catch (error) {
    drawn = { error: error.message };
  }
  if (outdated()) return;
  tell("drawn", drawn.error ?? (drawn.warnings ?? []).join(" "), Boolean(drawn.error));
  $("own").replaceChildren(drawn.error ? "" : figureOf(args.metric, "data:image/svg+xml;base64," + drawn.content, args));
  $("lines").textContent = drawn.spec ?? "";
  $("lines").parentElement.hidden = Boolean(drawn.error);
});

async function copyLines() {
  try {
    await navigator.clipboard.writeText($("lines").textContent);
    tell("copied", "Copied.");
  } catch {
    getSelection().selectAllChildren($("lines"));
    tell("copied", "The browser forbids it, so they are selected for you to copy.");
  }
}

$("choices").onchange = () => drawOwn();
$("copy").onclick = copyLines;
$("again").onclick = () => showExperiment(experiment);
$("enlarged").onclick = () => $("enlarged").close();
watchers.push(() => server.answers && refreshExperiments());
