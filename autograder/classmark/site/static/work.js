// A student's work on one question: a written answer, or code beside its checks.

import { el, number, pill, setMarkup } from "./dom.js";

const aside = (text) => el("p", { className: "muted" }, text);
const listing = (text) => el("pre", {}, text);
const coloured = (html) => setMarkup(el("pre", { className: "source" }), html);
const folded = (title, content, open = false) =>
  el("details", { open }, el("summary", {}, title), content);

export function workView({ work, state }, written) {
  if (state === "pending") return [aside("This work has not been graded yet.")];
  const status =
    work.status === "missing"
      ? aside("Nothing was handed in.")
      : work.status && el("p", { className: "banner bad" }, `Could not be graded: ${work.status}`);
  return [status, ...(written ? writtenView(work) : codeView(work))].filter(Boolean);
}

function writtenView({ html, source, images }) {
  if (source === undefined) return [aside("There is no answer on file. See the submission itself.")];
  if (!source.trim() && !images.length) return [aside("Left blank. It scores 0 unless you mark it.")];
  return [
    setMarkup(el("div", { className: "prose" }), html),
    ...images.map((src, at) => el("img", { src, alt: `The student's plot ${at + 1}` })),
    source.trim() && folded("As typed", listing(source)),
  ];
}

function codeView({ code, checks = [], hint, stand_ins = [], notes, cells, score }) {
  const failed = checks.filter((check) => check.outcome !== "passed");
  const passed = checks.filter((check) => check.outcome === "passed");
  const cellViews = cells.map(({ number, source }) => el("div", {}, aside(`Cell ${number}`), coloured(source)));
  return [
    code && coloured(code),
    stand_ins.length && aside(`Graded with a correct ${stand_ins.join(" and ")}.`),
    ...failed.map(checkView),
    hint && aside(`Hint given: ${hint}`),
    score == null &&
      aside("There is no automatic score. The student gets a total once every question has one."),
    passed.length && folded(`Passed checks (${passed.length})`, passed.map(checkView)),
    notes.length && folded(`The grader's notes (${notes.length})`, notes.map(aside)),
    cells.length && folded("All the student's code", cellViews, !code),
  ];
}

function checkView({ title, hidden, points, outcome, message }) {
  const worth = `${hidden ? "hidden, " : ""}${number(points)} pt`;
  return el(
    "div",
    { className: "check" },
    el(
      "p",
      {},
      pill(outcome, outcome === "passed" ? "good" : "bad"),
      ` ${title} `,
      el("span", { className: "muted" }, worth),
    ),
    message && listing(message),
  );
}
