// Ties the buttons and keys to the actions, and starts.

import { byId } from "/shared/ask.js";
import { nextVoter, resume, undo, vote } from "./actions.js";
import { state } from "./state.js";
import { SIDES } from "./view.js";

/** The second click of a double click does nothing, however slowly it comes. */
function onPress(id, action) {
  byId(id).onclick = ({ detail: clicks }) => clicks > 1 || action();
}

for (const side of SIDES) onPress(side, () => vote(side));
onPress("undo", undo);
onPress("continue", resume);
onPress("next-voter", () => {
  const warning = "This voter has not seen every pair. Their votes are kept, but they cannot go on later. Hand over?";
  if (!state.trial || confirm(warning)) nextVoter();
});
addEventListener("keydown", ({ key, repeat, ctrlKey, metaKey, altKey }) => {
  if (SIDES.includes(key.toLowerCase()) && !(repeat || ctrlKey || metaKey || altKey)) byId(key.toLowerCase()).click();
});
resume();
