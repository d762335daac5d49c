// Sorts and searches the roster. Students' text only ever reaches the page as text nodes.
"use strict";
const STEP = 100;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("students").textContent);
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });
const students = data.students.map(([id, name, page, status, remarks, points], place) => ({
  id, name, page, status, remarks, points, place,
  columns: [name || id, status, ...points],
  words: plain(`${id} ${name} ${status} ${remarks}`),
}));
const headings = [...document.querySelectorAll("#roster thead th")];
const body = document.querySelector("#roster tbody");
let chosen = null;
let matching = [];

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function tableRow(student) {
  const link = element(student.page ? "a" : "span", student.columns[0]);
  if (student.page) link.href = `students/${encodeURIComponent(student.page)}`;
  const who = element("th", link);
  who.scope = "row";
  if (student.columns[0] !== student.id) who.append(element("small", student.id));
  const scores = student.points.map((points, at) => {
    const cell = element("td", points === null ? "–" : Number(points.toFixed(2)));
    if (points !== null && points < data.expected[at]) cell.className = "lost";
    return cell;
  });
  return element("tr", who, element("td", student.status, element("small", student.remarks)), ...scores);
}

function showMore() {
  const shown = body.rows.length;
  body.append(...matching.slice(shown, shown + Math.max(STEP, shown)).map(tableRow));
  byId("more").hidden = body.rows.length === matching.length;
  byId("count").textContent = `Showing ${body.rows.length} of ${matching.length}`;
}

function refresh() {
  const words = plain(byId("search").value).split(/\s+/);
  matching = students.filter(
    (student) => (!chosen || chosen.has(student.place)) && words.every((word) => student.words.includes(word)),
  );
  byId("filter").hidden = !chosen;
  body.replaceChildren();
  showMore();
}

function sortBy(column) {
  const descending = headings[column].ariaSort === "ascending";
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].ariaSort = descending ? "descending" : "ascending";
  students.sort((one, other) => {
    const [a, b] = [one.columns[column], other.columns[column]];
    if (a === null || b === null) return (a === null) - (b === null); // no score is not a low score
    return (typeof a === "string" ? collator.compare(a, b) : a - b) * (descending ? -1 : 1);
  });
  refresh();
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(column)));
byId("search").addEventListener("input", refresh);
byId("more").addEventListener("click", () => {
  const next = body.rows.length;
  showMore();
  body.rows[next].querySelector("a").focus();
});
byId("filter").addEventListener("click", () => {
  chosen = null;
  refresh();
  byId("search").focus();
});
document.addEventListener("click", (event) => {
  const group = event.target.closest("[data-rows]");
  if (!group) return;
  chosen = new Set(group.dataset.rows.split(" ").map(Number));
  byId("search").value = "";
  byId("filter").textContent = `${group.dataset.label} ✕`;
  byId("filter").ariaLabel = `Remove the filter: ${group.dataset.label}`;
  refresh();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
if (location.hash === "#similar" && byId("similar")) byId("similar").open = true;
sortBy(0);
