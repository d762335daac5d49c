// Moving through questions and answers.

import { ask, inTurn, showProblem, takeToken } from "./api.js";
import { $, el, number, pill, setMarkup, stateLabel, warn } from "./dom.js";
import * as panel from "./panel.js";
import { editItem } from "./rubric.js";

const PULSE = 4000;

let questions = [];
let question; // the open one, with its queue
let revision;

const waits = (entry) => entry.state === "unmarked" || entry.state === "stale";
const position = () => question.queue.findIndex((entry) => entry.handle === panel.openHandle());
const fetchQuestion = (name) => ask("queue", { question: name, names: $("names").checked });

function tally({ marked = 0, unmarked = 0, stale = 0, ungraded = 0 }) {
  return { marked, stale, ungraded, waiting: unmarked + stale, all: marked + unmarked + stale };
}

function questionLink({ name, written, states }) {
  const { marked, stale, ungraded, waiting, all } = tally(states);
  const open = { ariaCurrent: name === question.name, onclick: () => inTurn(() => openQuestion(name)) };
  const link = el("button", { ...open, value: name }, el("span", {}, name));
  if (written) {
    link.append(waiting ? pill(`${waiting} left`) : pill("done", "good"));
    link.append(el("progress", { max: all || 1, value: all ? marked : 1, ariaHidden: true }));
  } else if (stale || ungraded) {
    link.append(pill(stale ? `${stale} stale` : `${ungraded} ungraded`, "warn"));
  }
  return link;
}

function drawProgress() {
  const states = {};
  for (const { state } of question.queue) states[state] = (states[state] ?? 0) + 1;
  Object.assign(questions.find(({ name }) => name === question.name) ?? {}, { states });
  const group = (title, written) => {
    const links = questions.filter((listed) => listed.written === written).map(questionLink);
    return links.length ? [el("h3", {}, title), ...links] : [];
  };
  const focused = $("questions").contains(document.activeElement) && document.activeElement.value;
  $("questions").replaceChildren(...group("Written", true), ...group("Overrides", false));
  [...$("questions").children].find((link) => link.value === focused)?.focus();

  const { marked, stale, all } = tally(states);
  $("progress").textContent = [
    question.written ? `${marked} of ${all} marked` : `${marked + stale} overridden`,
    stale && `${stale} stale`,
    states.blank && `${states.blank} blank`,
    states.pending && `${states.pending} not graded yet`,
    question.extra_credit && "extra credit",
  ].filter(Boolean).join(" · ");
}

function entryLabel({ name, state, points }, at) {
  const score = points == null ? "" : `, ${number(points)} / ${number(question.points)}`;
  const who = name ?? `Answer ${at + 1} of ${question.queue.length}`;
  return `${who}: ${stateLabel(state, question.written)[0]}${score}`;
}

function drawQueue() {
  const options = $("queue").options;
  options.length = Math.min(options.length, question.queue.length);
  question.queue.forEach((entry, at) => {
    const label = entryLabel(entry, at);
    if (!options[at]) options.add(new Option(label));
    else if (options[at].textContent !== label) options[at].textContent = label;
  });
  drawPosition();
  drawProgress();
}

function drawPosition() {
  const at = position();
  $("queue").selectedIndex = at;
  $("previous").ariaDisabled = at <= 0;
  $("next").ariaDisabled = at >= question.queue.length - 1;
}

// Nothing leaves the screen before it is saved.
async function leaving(step) {
  if (document.activeElement.matches("#mark input, textarea")) $("work").focus({ preventScroll: true });
  panel.freeze(true);
  try {
    if (await panel.save()) await step();
  } finally {
    panel.freeze(false);
    if (question) drawPosition();
  }
}

async function showAnswer(within, { handle }) {
  const sheet = await ask("sheet", { question: within.name, handle });
  question = within;
  panel.show(question, sheet);
  noteMark(sheet);
  history.replaceState(null, "", `#${new URLSearchParams({ question: question.name, answer: handle })}`);
  if ($("work").getBoundingClientRect().top < 0) scrollTo(0, 0);
}

function noteMark({ handle, state, points }) {
  Object.assign(question.queue.find((entry) => entry.handle === handle), { state, points });
  drawQueue();
}

function openAnswer(entry) {
  return leaving(() => entry && showAnswer(question, entry));
}

// With names on show, someone is looking into one student, so the student stays the same.
function openQuestion(name, handle = $("names").checked && panel.openHandle()) {
  return leaving(async () => {
    const opened = await fetchQuestion(name);
    const { queue } = opened;
    if (!queue.length) throw new Error("Nobody is in this gradebook yet. Reload after grading.");
    const first =
      queue.find((entry) => entry.handle === handle) ??
      queue.find(waits) ??
      queue.find((entry) => !opened.written && entry.state === "ungraded");
    await showAnswer(opened, first ?? queue[0]);
    $("question").textContent = name;
    setMarkup($("prompt"), opened.prompt);
    setMarkup($("model-text"), opened.model);
    $("model").hidden = !opened.model;
    $("workspace").hidden = false;
  });
}

const step = (by) => openAnswer(question.queue[position() + by]);

function stepQuestion(by) {
  const next = questions[questions.findIndex(({ name }) => name === question.name) + by];
  return next && openQuestion(next.name);
}

// The first match after the open answer, going round.
function following(matches) {
  const after = position() + 1;
  return question.queue.slice(after).find(matches) ?? question.queue.slice(0, after).find(matches);
}

async function nextToMark() {
  if (!(await panel.save())) return;
  if (following(waits)) return openAnswer(following(waits));
  await loadOverview();
  const next = questions.find(({ states }) => tally(states).waiting);
  if (next) return openQuestion(next.name, null);
  drawProgress();
  $("progress").textContent = "Nothing is left to mark.";
}

async function loadOverview() {
  const overview = await ask("overview");
  questions = overview.questions.sort((one, other) => other.written - one.written);
  $("title").textContent = overview.title;
  $("who").textContent = `Marking as ${overview.who}`;
  document.title = `${overview.title}: review`;
}

async function refresh() {
  question.queue = (await fetchQuestion(question.name)).queue;
  await panel.refreshRubric();
  drawQueue();
}

// Follow what a grader or another tab does, and notice at once if the server has gone.
async function pulse() {
  try {
    const now = (await ask("pulse")).revision;
    if (now !== revision && question) await refresh();
    revision = now;
  } catch (error) {
    showProblem(error.message);
  }
}

function find() {
  const wanted = $("find").value.trim().toLowerCase();
  const found = following((entry) => entry.name?.toLowerCase().includes(wanted));
  if (!found) throw new Error(`No student matches “${$("find").value}”.`);
  return openAnswer(found);
}

async function start() {
  takeToken();
  if (question) return pulse(); // a new address was pasted into this tab
  const place = new URLSearchParams(location.hash.slice(1));
  revision = (await ask("pulse")).revision;
  await loadOverview();
  const first =
    questions.find(({ name }) => name === place.get("question")) ??
    questions.find(({ states }) => tally(states).waiting) ??
    questions[0];
  if (!first) return warn("This assignment has no questions.");
  await openQuestion(first.name, place.get("answer"));
}

const addItem = () => question.written && panel.hooks.editItem();
const type = (id) => {
  $(id).focus();
  if (id === "points") $(id).select();
};

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  arrowright: () => step(1),
  arrowleft: () => step(-1),
  n: nextToMark,
  "]": () => stepQuestion(1),
  "[": () => stepQuestion(-1),
  0: panel.giveNone,
  f: panel.giveFull,
  y: panel.confirmStale,
  m: () => ($("model").open = !$("model").open),
  "?": () => $("help-dialog").showModal(),
};
for (let at = 0; at < 9; at += 1) KEYS[at + 1] = () => panel.toggle(at);

// These are followed by typing, which must not be taken for more shortcuts: they cannot wait.
const FIELD_KEYS = { c: () => type("comment"), p: () => type("points"), a: addItem };

addEventListener("keydown", (event) => {
  if (!question || document.querySelector("dialog[open]") || event.isComposing) return;
  const key = event.key.toLowerCase();
  const typing = event.target.matches("textarea, input:not([type=checkbox])");
  const chord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (key === "enter" && chord) inTurn(nextToMark);
  else if (key === "escape" && typing) $("work").focus({ preventScroll: true });
  else if (key === "enter" && event.target === $("find")) inTurn(find);
  else if (typing || chord || event.repeat) return;
  else if (key in FIELD_KEYS) FIELD_KEYS[key]();
  else if (key in KEYS) inTurn(KEYS[key]);
  else return;
  event.preventDefault();
});
addEventListener("beforeunload", (event) => panel.unsaved() && event.preventDefault());
addEventListener("hashchange", () => inTurn(start));

panel.hooks.saved = noteMark;
panel.hooks.editItem = (item) => editItem(question.name, item, refresh);
$("add").onclick = addItem;
$("help").onclick = KEYS["?"];
$("previous").onclick = () => inTurn(KEYS.k);
$("next").onclick = () => inTurn(KEYS.j);
$("onward").onclick = () => inTurn(nextToMark);
$("queue").onchange = () => {
  const chosen = question.queue[$("queue").selectedIndex];
  inTurn(() => openAnswer(chosen));
};
$("names").onchange = () => {
  $("find").hidden = !$("names").checked;
  inTurn(() => question && refresh());
};

await inTurn(start);
while (true) {
  await new Promise((wake) => setTimeout(wake, PULSE));
  if (!document.hidden && question) await inTurn(pulse);
}
