// The SQL box.
"use strict";

const pageRows = 100;
// held is the part of an answer that the page has: the query, the rows from offset on, and whether more follow.
// firstShown counts from the start of the whole answer.
let held, firstShown = 0;

// quoted lets a name be a keyword, as the parameter order is.
const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

// type writes over the editor's selection, in a way that Undo takes back.
function type(text) {
  $("sql").focus();
  document.execCommand("insertText", false, text);
}

function showTable(table) {
  $("sql").select();
  type(`select * from ${quoted(table)} limit 1000`);
  askAfresh();
}

function insertColumn(name) {
  const { value, selectionStart, selectionEnd } = $("sql");
  const touches = (i) => /[\p{L}\p{N}_"]/u.test(value[i] ?? "");
  type((touches(selectionStart - 1) ? " " : "") + quoted(name) + (touches(selectionEnd) ? " " : ""));
}

const listTables = latest(async (outdated) => {
  try {
    const tables = await call("results/tables");
    if (outdated()) return;
    const line = (word, onclick, remark) => element("div", {},
      element("button", { onclick }, word), element("span", { className: "quiet" }, " " + remark));
    patch($("tables"), tables.map(({ table, columns }) => element("details", {}, element("summary", {}, table),
      line("Show its rows", () => showTable(table), ""),
      ...columns.map((column) => line(column.name, () => insertColumn(column.name), column.type.toLowerCase())))));
  } catch (error) {
    $("tables").replaceChildren(element("span", { className: "error" }, error.message));
  }
});

// JSON has no NaN or infinity, so the server sends their names.
const isNumber = (cell) => typeof cell === "number" || typeof cell === "bigint" || ["NaN", "Infinity", "-Infinity"].includes(cell);

// showCell keeps a whole part's digits and rounds a fraction to six, with all of them under the pointer.
function showCell(cell) {
  if (cell === null) return element("span", { className: "quiet" }, "NULL");
  if (typeof cell === "object") return JSON.stringify(cell, (_, value) => (typeof value === "bigint" ? String(value) : value));
  if (typeof cell !== "number" || Number.isInteger(cell)) return String(cell);
  return element("span", { title: String(cell) }, Math.abs(cell) >= 1e5 ? cell.toFixed(0) : String(Number(cell.toPrecision(6))));
}

// keysOf numbers a repeated column's key, as the server does.
function keysOf(columns) {
  const keys = [];
  for (const name of columns) {
    let key = name;
    for (let n = 1; keys.includes(key); n++) key = `${name}_${n}`;
    keys.push(key);
  }
  return keys;
}

function showPage() {
  const rows = held.rows.slice(firstShown - held.offset, firstShown - held.offset + pageRows);
  const columns = keysOf(held.columns).map((key, i) => ({
    name: held.columns[i], show: (row) => showCell(row[key]), style: rows.some((row) => isNumber(row[key])) ? "number" : "",
  }));
  fill($("answer"), columns, rows);
  $("answer").parentElement.scrollTop = 0;
  const known = held.offset + held.rows.length, end = firstShown + rows.length;
  const paged = known > pageRows;
  tell("asked", paged ? `Rows ${firstShown + 1} to ${end} of ${held.truncated ? "more than " : ""}${known}` : count(known, "row"));
  $("earlier").hidden = $("later").hidden = !paged;
  $("earlier").disabled = firstShown === 0;
  $("later").disabled = end === known && !held.truncated;
}

// ask shows a query's rows from one on, and runs the query only if the page does not hold them.
const ask = latest(async (outdated, sql, first) => {
  try {
    if (!held || first < held.offset || first >= held.offset + held.rows.length) {
      tell("asked", "Running…");
      const answer = await call("results/sql", { sql, offset: first });
      if (outdated()) return;
      held = { ...answer, sql, offset: first };
    }
    firstShown = first;
    showPage();
  } catch (error) {
    if (outdated()) return;
    $("answer").replaceChildren();
    $("earlier").hidden = $("later").hidden = true;
    tell("asked", error.message, true);
  }
});

function askAfresh() {
  held = undefined;
  ask($("sql").value, 0);
}

$("ask").onclick = askAfresh;
$("earlier").onclick = () => ask(held.sql, firstShown - pageRows);
$("later").onclick = () => ask(held.sql, firstShown + pageRows);
$("sql").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) askAfresh();
};
