// The experiments, with their conclusions and figures.
"use strict";

// experiment is the name of the one that is shown, and shownState what was known of it when it was last loaded.
let experiment, shownState, experiments = [];
// finished is its count of stored runs, or undefined if that was taken while they were being made.
let finished;
// restUntil spaces out the loads of a running experiment, each of which takes processor time from its sweep.
let restUntil = 0;

const isRunning = (name) => sweeps.some((sweep) => experimentOf(sweep) === name && isOpen(sweep));

// stateOf changes when an experiment is worth loading again: with its plan, and with its newest sweep's progress.
function stateOf(name) {
  const sweep = newestOf(name);
  return JSON.stringify([experiments.find((e) => e.experiment === name), sweep?.sweep, sweep?.ended, sweep?.finished, sweep?.failed]);
}

// wanted is the experiment that the address names. Without one, the page follows the work that is under way.
function wanted() {
  const names = experiments.map((e) => e.experiment);
  const running = [experiment, ...names].find(isRunning);
  return [address().get("experiment"), running, experiment, chosen && experimentOf({ sweep: chosen }), names[0]].find((name) => names.includes(name));
}

function pick(name) {
  if (name !== address().get("experiment")) history.pushState(null, "", pathOf(new URLSearchParams({ experiment: name })));
  showExperiment(name);
}

const refreshExperiments = alone(async () => {
  if (document.querySelector("main").hidden) return; // The sweeps have yet to be seen.
  try {
    const listed = await call("results/experiments");
    const hasNewNames = listed.map((e) => e.experiment).join() !== experiments.map((e) => e.experiment).join();
    experiments = listed;
    if (hasNewNames) {
      $("experiments").replaceChildren(...listed.map((e) => element("button", { onclick: () => pick(e.experiment) }, e.experiment)));
      markExperiment();
    }
    $("no-experiments").hidden = listed.length > 0;
    const name = wanted();
    const rests = name === experiment && isRunning(name) && Date.now() < restUntil;
    const isStale = name && !rests && stateOf(name) !== shownState;
    if (isStale) await showExperiment(name);
    if (hasNewNames || isStale && !isRunning(name)) listTables();
  } catch (error) {
    tell("loaded", error.message, true);
  }
});

function markExperiment() {
  for (const button of $("experiments").children) button.ariaCurrent = button.textContent === experiment ? "true" : null;
}

// showAbout leaves the count of a running experiment to the top of the page, where it is live.
function showAbout() {
  const listed = experiments.find((e) => e.experiment === experiment);
  if (!listed) return;
  if (isRunning(experiment)) finished = undefined;
  const parts = [`study ${listed.study}`, count(listed.scenarios, "scenario")];
  if (finished !== undefined) parts.push(`${finished} of ${count(listed.runs, "run")} finished`);
  else if (isRunning(experiment)) parts.push("under way, so these results are of the runs stored so far");
  if ($("about").textContent !== parts.join("; ")) $("about").textContent = parts.join("; ");
}

const showExperiment = latest(async (outdated, name) => {
  const began = Date.now(), wasRunning = isRunning(name);
  if (name !== experiment) {
    $("experiment").hidden = true;
    finished = undefined;
  }
  if (name !== experiment || !wasRunning) tell("loaded", "Loading…");
  experiment = name;
  shownState = stateOf(name);
  markExperiment();
  showAbout();
  $("shown").textContent = name;
  $("again").hidden = false;
  try {
    const overview = await call("results/summary", { experiment: name });
    if (outdated()) return;
    finished = wasRunning ? undefined : overview.finished;
    showAbout();
    showOverview(name, overview);
    offerChoices(overview);
    $("experiment").hidden = false;
    tell("loaded", "");
    await drawOwn();
  } catch (error) {
    if (!outdated()) tell("loaded", error.message, true);
  }
  restUntil = Date.now() + Math.min(2 * (Date.now() - began), 30e3);
});

function showSummary(grid) {
  const columns = (grid.columns ?? []).map((name, i) => ({ name, show: (row) => String(row[i]), style: i > 0 ? "number" : "" }));
  fill($("summary"), columns, grid.rows ?? []);
  $("summarised").hidden = !grid.rows;
}

function showFailures(failures, failed) {
  $("failed").hidden = failures.length === 0;
  $("failed-count").textContent = count(failed, "failed run");
  const more = (n, noun) => (n > 0 ? `The view runs has ${count(n, "more " + noun)}.` : "");
  patch($("failures"), failures.map((failure) => element("details", {},
    element("summary", {}, element("b", {}, `${count(failure.count, "run")} ${failure.where}: `), failure.cause),
    element("pre", {}, failure.error),
    element("ul", { className: "quiet" }, ...(failure.runs ?? []).map((run) => element("li", {}, run))),
    element("p", { className: "quiet" }, "The error is that of the first. " + more(failure.count - failure.runs?.length, "such run")))));
  $("more-failures").textContent = more(failures.reduce((left, failure) => left - failure.count, failed), "failed run");
}

function showOverview(name, overview) {
  const items = (texts) => texts.filter(Boolean).map((text) => element("li", {}, text));
  patch($("found"), items([overview.answers, overview.tally, overview.findings, overview.remarks, overview.winners].flat()));
  patch($("doubts"), items([...(overview.doubts ?? []).map((doubt) => doubt.text), ...(overview.warnings ?? [])]));
  $("doubts").hidden = $("doubts").children.length === 0;

  showFailures(overview.failures ?? [], overview.failed);
  $("judged").hidden = !overview.claims;
  fill($("claims"), [
    { name: "verdict", show: (claim) => element("span", { className: claim.standing }, claim.standing) },
    { name: "claim", show: (claim) => claim.name },
    { name: "statement", show: (claim) => claim.statement + (claim.readings ? ` (${claim.readings})` : "") },
  ], overview.claims ?? []);

  showSummary(overview.summary);
  const more = overview.hidden;
  $("summary-note").textContent = "Means with their intervals; † never settles; – has no value." + (more > 0 ? ` The view ${name}_summary has ${count(more, "more scenario")}.` : "");
  $("figures").replaceChildren(...(overview.figures ?? []).map((image) => figureOf(image, { experiment: name, name: image.name })));
  $("drawings").hidden = !overview.figures;
}

// figureOf makes a picture that a click enlarges. Its files are drawn from these arguments when they are asked for.
function figureOf({ name, source: src, footer }, args) {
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
  const caption = element("figcaption", {}, name, ...links, element("div", {}, footer ?? ""));
  return element("figure", {}, element("button", { onclick: enlarge, title: "Enlarge" }, element("img", { src, alt: name })), caption);
}

$("again").onclick = () => showExperiment(experiment);
$("enlarged").onclick = () => $("enlarged").close();
addEventListener("hashchange", () => wanted() && showExperiment(wanted()));
watchers.push(() => server.answers && refreshExperiments());
