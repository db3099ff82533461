// A figure of one's own choosing. The choices are kept in the address.
"use strict";

const figureKeys = ["metric", "x", "group", "kind", "scale"];
// filterKey is the key in the address of a parameter's filter.
const filterKey = (param) => "where." + param;
const filters = () => [...$("filters").querySelectorAll("select")];

const optionsOf = (values, blank) => values.map((value) => element("option", { value }, value || blank));

// offerChoices sets each choice as the address has it, if the experiment offers that.
function offerChoices(overview) {
  const params = ["", ...(overview.params ?? [])];
  patch($("metric"), optionsOf(overview.metrics ?? []));
  patch($("x"), optionsOf(params, "automatic"));
  patch($("group"), optionsOf(params, "automatic"));
  patch($("filters"), params.filter((param) => Object.hasOwn(overview.levels, param)).map((name) =>
    element("label", {}, name + " ", element("select", { name }, ...optionsOf(["", ...overview.levels[name]], "all")))));
  $("filters").hidden = filters().length === 0;
  const state = address();
  const set = (select, key) => (select.selectedIndex = Math.max(0, [...select.options].findIndex((o) => o.value === state.get(key))));
  for (const key of figureKeys) set($(key), key);
  for (const select of filters()) set(select, filterKey(select.name));
}

function rememberChoices() {
  const state = new URLSearchParams({ experiment });
  for (const key of figureKeys) if ($(key).value) state.set(key, $(key).value);
  for (const select of filters()) if (select.value) state.set(filterKey(select.name), select.value);
  history.replaceState(null, "", pathOf(state));
}

const drawOwn = latest(async (outdated) => {
  $("x").disabled = ["series", "cdf"].includes($("kind").value);
  const where = new URLSearchParams(filters().filter((select) => select.value).map((select) => [select.name, select.value]));
  const args = { experiment, where: String(where) };
  for (const key of figureKeys) args[key] = $(key).disabled ? "" : $(key).value;
  // A figure that is shrunk to a phone's width cannot be read, so it is drawn at that width, in inches. Its files keep the usual one.
  const width = $("own").clientWidth < 500 ? Math.max(3, $("own").clientWidth / 96) : undefined;
  let drawn;
  try {
    drawn = args.metric ? await call("results/figure", { ...args, width }) : { error: "nothing to draw: no run has given a metric" };
  } catch (error) {
    drawn = { error: error.message };
  }
  if (outdated()) return;
  // A lack of data is no fault, and is usual while a sweep runs.
  const isFault = drawn.error !== undefined && !drawn.error.startsWith("nothing to draw");
  if (drawn.error && !isFault && isRunning(experiment)) drawn.error = "There is nothing to draw yet.";
  tell("drawn", drawn.error ?? (drawn.warnings ?? []).join(" "), isFault);
  const image = { name: args.metric, source: "data:image/svg+xml;base64," + drawn.content };
  $("own").replaceChildren(drawn.error ? "" : figureOf(image, args));
  $("recipe").hidden = Boolean(drawn.error);
  for (const [id, text] of [["command", drawn.command], ["lines", drawn.spec]]) {
    if ($(id).textContent !== text) $(id).textContent = text ?? "";
  }
});

async function copy(id) {
  try {
    await navigator.clipboard.writeText($(id).textContent);
    tell("copied", "Copied.");
  } catch {
    getSelection().selectAllChildren($(id));
    tell("copied", "The browser forbids it, so the text is selected for you to copy.");
  }
}

$("choices").onchange = $("filters").onchange = () => {
  rememberChoices();
  tell("drawn", "Drawing…");
  tell("copied", "");
  drawOwn();
};
$("copy-command").onclick = () => copy("command");
$("copy-lines").onclick = () => copy("lines");
