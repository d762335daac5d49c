// Talking to `classmark review`.

import { $, warn } from "./dom.js";

// The secret arrives in the address. It is kept in this origin's storage, which other ports cannot
// read, and taken out of the address bar so that a shared screen does not show it.
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  localStorage.setItem("token", token);
  history.replaceState(null, "", "/");
}

export async function ask(action, request = {}) {
  let response;
  try {
    response = await fetch("/api", {
      method: "POST",
      headers: { Authorization: `Bearer ${localStorage.getItem("token")}` },
      body: JSON.stringify({ action, ...request }),
      signal: AbortSignal.timeout(45000),
    });
  } catch {
    throw new Error("classmark review does not answer. Is it still running?");
  }
  if (!response.ok) throw new Error(await response.text());
  const reply = await response.json();
  if (reply.refused) throw Object.assign(new Error(reply.refused), { conflict: reply.conflict });
  showProblem(reply.problem);
  return reply;
}

export function showProblem(message) {
  if ($("problem").textContent !== message) $("problem").textContent = message;
  $("problem").hidden = !message;
}

let last = Promise.resolve();

// Steps run strictly in turn, so that fast keys ("1", next, "2") each reach the right answer.
export function inTurn(step) {
  last = last.then(step).catch((error) => warn(error.message, { Dismiss: () => warn() }));
  return last;
}
