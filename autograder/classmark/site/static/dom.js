// Small helpers for building the page. Strings given to them always stay text.

export const $ = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const pill = (text, tone = "") => el("span", { className: `pill ${tone}` }, text);

export const number = (points) => (points == null ? "–" : String(Number(points.toFixed(3))));

// A number as it is typed, with a decimal point or comma; NaN for anything else.
export function parsePoints(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

// The one place where markup goes in: Markdown or code that the server has made safe.
export function setMarkup(node, html) {
  node.innerHTML = html;
  for (const formula of node.querySelectorAll(".formula")) {
    formula.style.marginBottom = `${formula.dataset.depth}em`;
    formula.style.verticalAlign = `-${formula.dataset.depth}em`;
  }
  return node;
}

// Show a problem with the ways out of it, as {label: action}; with no message, hide it.
export function warn(message = "", ways = {}) {
  const buttons = Object.entries(ways).map(([label, onclick]) => el("button", { onclick }, label));
  $("alert").replaceChildren(el("span", {}, message), ...buttons);
  $("alert").hidden = !message;
}

export function stateLabel(state, written) {
  return {
    unmarked: ["to mark", ""],
    stale: ["stale", "warn"],
    marked: [written ? "marked" : "overridden", "good"],
    blank: ["blank", ""],
    automatic: ["automatic", ""],
    ungraded: ["could not be graded", "bad"],
    missing: ["nothing handed in", "warn"],
    pending: ["not graded yet", "warn"],
  }[state];
}
