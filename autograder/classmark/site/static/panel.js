// The mark on the open answer: what the marker enters, and getting it saved.

import { ask, inTurn } from "./api.js";
import { $, el, number, parsePoints, stateLabel, warn } from "./dom.js";
import { workView } from "./work.js";

const TYPING_PAUSE = 400;

let question, sheet, timer;
let ticked = new Set();
let extra = null; // points on top of the ticked items
let typed = false; // the points field holds something that `extra` does not know of yet
let edits = 0; // how many changes are not saved

export const hooks = { saved() {}, editItem() {} };
export const unsaved = () => edits > 0;
export const openHandle = () => sheet?.handle;

export function show(openQuestion, openSheet) {
  question = openQuestion;
  sheet = openSheet;
  const { judgement } = sheet.mark;
  ticked = new Set(judgement.items);
  extra = judgement.points;
  typed = false;
  edits = 0;
  $("comment").value = judgement.comment;
  $("reason").value = judgement.reason;
  $("panel-title").textContent = question.written ? "Mark" : "Override";
  $("possible").textContent = `/ ${number(question.points)}`;
  $("rubric").hidden = $("onward").hidden = !question.written;
  $("reason-field").hidden = $("override").hidden = question.written;
  $("saved").hidden = true;
  $("panel").inert = sheet.state === "pending";
  warn();
  drawWork();
  draw();
}

const drawWork = () => $("work").replaceChildren(...workView(sheet, question.written));
const sum = (items) => items.reduce((total, item) => total + item.points, 0);
const tickedItems = () => sheet.items.filter((item) => ticked.has(item.id));
const counts = () => ticked.size > 0 || extra !== null;

function draw({ keepPoints = false } = {}) {
  const [label, tone] = stateLabel(sheet.state, question.written);
  Object.assign($("state"), { textContent: label, className: `pill ${tone}` });
  $("stale").hidden = sheet.state !== "stale";
  if (!keepPoints && !typed) $("points").value = counts() ? number(sheet.points) : "";
  $("points").placeholder = number(question.written ? sheet.points : sheet.work.score);
  $("clear").hidden = !counts() && !$("comment").value;
  $("remark").textContent = remark();
  drawItems();
  $("history").hidden = !sheet.history.length;
  $("changes").replaceChildren(...sheet.history.map(changeView).reverse());
}

function remark() {
  if (!question.written) return `Automatic score: ${number(sheet.work.score)}`;
  if (ticked.size && extra) return `Includes ${extra > 0 ? "+" : ""}${number(extra)} on top of the rubric.`;
  if (!counts() && $("comment").value) return "The student sees the comment once there are points.";
  return "";
}

function drawItems() {
  const drawn = JSON.stringify(sheet.items);
  // Rebuilt only when the rubric changes, so that the keyboard's focus stays where it is.
  if ($("items").dataset.drawn !== drawn) $("items").replaceChildren(...sheet.items.map(itemView));
  $("items").dataset.drawn = drawn;
  $("items").querySelectorAll("input").forEach((box, at) => (box.checked = ticked.has(sheet.items[at].id)));
}

function itemView(item, at) {
  const label = el(
    "label",
    {},
    el("input", { type: "checkbox", onchange: () => inTurn(() => toggle(at)) }),
    at < 9 && el("kbd", {}, String(at + 1)),
    el("span", {}, item.text),
    el("b", { className: item.points < 0 ? "minus" : "" }, (item.points > 0 ? "+" : "") + number(item.points)),
  );
  const edit = { className: "quiet", ariaLabel: `Edit: ${item.text}`, onclick: () => hooks.editItem(item) };
  return el("li", {}, label, el("button", edit, "Edit"));
}

function changeView({ who, when, why, before, after, detail }) {
  const time = new Date(when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return el(
    "li",
    {},
    el("b", {}, `${number(before)} → ${number(after)} `),
    why,
    detail && el("q", {}, detail),
    el("div", { className: "muted" }, `${who}, ${time}`),
  );
}

function status(text, tone) {
  Object.assign($("saved"), { textContent: text, className: `pill ${tone}`, hidden: false });
}

function edited() {
  edits += 1;
  status(question.written ? "Saving…" : "Not saved yet", question.written ? "" : "warn");
}

// A written mark is saved as it is made. An override waits for its reason and its button.
async function change(items, points) {
  if ($("panel").inert) return;
  ticked = new Set(items);
  extra = points;
  typed = false;
  edited();
  if (question.written) return save();
  $("points").value = number(points);
  $("reason").focus();
}

export async function toggle(at) {
  const item = question.written && sheet.items[at];
  if (!item || (typed && !(await save()))) return drawItems();
  const others = [...ticked].filter((id) => id !== item.id);
  // Ticking replaces a plain "none" or "full"; an adjustment to other items stays.
  await change(ticked.has(item.id) ? others : [...others, item.id], ticked.size && others.length ? extra : null);
}

export function giveNone() {
  const kept = tickedItems().filter((item) => item.points === 0);
  return change(kept.map((item) => item.id), 0);
}

export function giveFull() {
  const earning = sheet.items.filter((item) => item.points > 0);
  const addsUp = earning.length && Math.abs(sum(earning) - question.points) < 1e-6;
  return addsUp ? change(earning.map((item) => item.id), null) : change([], question.points);
}

export async function confirmStale() {
  if (sheet.state !== "stale") return;
  edited();
  await save();
}

function readJudgement() {
  if (typed) {
    const text = $("points").value.trim();
    const points = parsePoints(text);
    if (text && !(points >= 0 && points <= question.points)) {
      throw new Error(`Points must be a number between 0 and ${number(question.points)}.`);
    }
    extra = text ? Number((points - sum(tickedItems())).toFixed(6)) : null;
    typed = false;
  }
  const [comment, reason] = [$("comment").value, $("reason").value];
  if (!counts() && sheet.state === "blank" && comment) extra = 0;
  if (!counts() && !question.written && (comment || reason)) throw new Error("An override needs points.");
  return { items: [...ticked], points: extra, comment, reason };
}

// Resolves to false, with the cause on show, if something is still not saved.
export async function save() {
  clearTimeout(timer);
  if (!unsaved()) return true;
  try {
    while (unsaved()) {
      const sent = edits;
      const { handle, basis, mark } = sheet;
      const request = { question: question.name, handle, basis, version: mark.version };
      Object.assign(sheet, await ask("save", { ...request, judgement: readJudgement() }));
      edits -= sent;
    }
  } catch (error) {
    status("Not saved", "bad");
    await explain(error);
    return false;
  }
  warn();
  status("Saved", "good");
  draw({ keepPoints: document.activeElement === $("points") });
  hooks.saved(sheet);
  return true;
}

const fetchSheet = () => ask("sheet", { question: question.name, handle: sheet.handle });

async function discard() {
  show(question, await fetchSheet());
  hooks.saved(sheet);
}

async function explain(error) {
  drawItems();
  const theirs = error.conflict && (await fetchSheet().catch(() => null));
  const drop = { "Discard my change": () => inTurn(discard) };
  if (!theirs) return warn(`Not saved. ${error.message}`, { "Try again": () => inTurn(save), ...drop });

  sheet.work = theirs.work;
  drawWork();
  const { comment } = theirs.mark.judgement;
  const stored = `Stored now: ${number(theirs.points)} / ${number(question.points)}${comment && `, “${comment}”`}.`;
  const insist = () => {
    if (sheet.handle !== theirs.handle || !unsaved()) return;
    sheet = theirs;
    ticked = new Set(tickedItems().map((item) => item.id));
    return save();
  };
  warn(`Not saved. ${error.message} ${stored}`, { "Save mine instead": () => inTurn(insist), ...drop });
}

// Take in a changed rubric. An answer or mark on show is never swapped unasked: saving tells.
export async function refreshRubric() {
  const fresh = await fetchSheet();
  if ($("panel").inert) return show(question, fresh);
  if (unsaved() || fresh.mark.version !== sheet.mark.version || fresh.basis !== sheet.basis) {
    sheet.items = fresh.items;
    return drawItems();
  }
  sheet = fresh;
  draw({ keepPoints: document.activeElement === $("points") });
}

// While the next answer loads, typing would go to an answer that is about to leave the screen.
export function freeze(frozen) {
  for (const id of ["points", "reason", "comment"]) $(id).readOnly = frozen;
}

$("mark").oninput = ({ target }) => {
  typed ||= target === $("points");
  edited();
  clearTimeout(timer);
  if (question.written) timer = setTimeout(() => inTurn(save), TYPING_PAUSE);
};
$("mark").onsubmit = (event) => {
  event.preventDefault();
  inTurn(async () => (await save()) && $("work").focus({ preventScroll: true }));
};
$("points").onblur = () => inTurn(() => unsaved() || draw());
$("zero").onclick = () => inTurn(giveNone);
$("full").onclick = () => inTurn(giveFull);
$("confirm").onclick = () => inTurn(confirmStale);
$("clear").onclick = () =>
  inTurn(() => {
    $("comment").value = $("reason").value = $("points").value = "";
    ticked.clear();
    typed = true;
    edited();
    return save();
  });
