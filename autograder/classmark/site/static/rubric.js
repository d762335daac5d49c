// The dialog that adds, edits and removes rubric items.

import { ask, inTurn } from "./api.js";
import { $, parsePoints } from "./dom.js";

// `seen` is the item to edit, or nothing for a new one. `changed` runs after each try.
export function editItem(question, seen, changed) {
  const dialog = $("item-dialog");
  const fail = (message) => Object.assign($("item-error"), { textContent: message, hidden: !message });
  const send = (change, fields) =>
    inTurn(async () => {
      if (!dialog.open) return; // a second Enter must not add the item twice
      try {
        await ask("rubric", { question, change, seen, ...fields });
        dialog.close();
      } catch (error) {
        fail(`Not saved. ${error.message}${error.conflict ? " Cancel to see it as it is now." : ""}`);
      }
      await changed();
    });

  $("item-title").textContent = seen ? "Edit the rubric item" : "Add a rubric item";
  $("item-text").value = seen?.text ?? "";
  $("item-points").value = seen?.points ?? "";
  $("item-remove").hidden = $("item-note").hidden = !seen;
  $("item-remove").onclick = () => send("remove");
  $("item-cancel").onclick = () => dialog.close();
  $("item-form").onsubmit = (event) => {
    event.preventDefault();
    const points = parsePoints($("item-points").value);
    if (Number.isNaN(points)) fail("Points must be a number, such as 1 or -0.5.");
    else send(seen ? "edit" : "add", { text: $("item-text").value, points });
  };
  fail("");
  dialog.showModal();
}
