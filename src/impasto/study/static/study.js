// Shows pair after pair at 100%, and sends each choice.

import { ask, askJson, byId } from "/shared/ask.js";
import { Stage } from "/shared/stage.js";

const SIDES = ["a", "b"];

const stage = new Stage(byId("canvas"), { zooms: false, onFault });
let trial = null; // The one on show, until it is decided.

function onFault(error) {
  byId("fault").textContent = `${error.message} Reload the page to go on; your earlier votes are saved.`;
  setOpen(false);
}

function setOpen(isOpen) {
  for (const side of SIDES) byId(side).disabled = !isOpen;
}

async function showNext() {
  const next = await askJson("/trial", { method: "POST" });
  byId("count").textContent = next.id ? `Pair ${next.done + 1} of ${next.total}` : "";
  byId("finished").hidden = Boolean(next.id);
  byId("choices").hidden = !next.id;
  if (!next.id) return;
  trial = next;
  const paneOf = (side) => ({
    label: side.toUpperCase(),
    layers: [{ address: (column, row) => `/trials/${next.id}/${side}/${column}/${row}` }],
  });
  stage.centre = { x: 0.5, y: 0.5 };
  stage.show({ ...next, panes: SIDES.map(paneOf) });
}

async function choose(side) {
  if (byId(side).disabled) return;
  const { id } = trial;
  trial = null;
  setOpen(false);
  byId("waiting").hidden = false;
  await ask(`/trials/${id}/${side}`, { method: "POST" });
  await showNext();
}

// Both sides appear at once, and only then can one be chosen.
stage.addEventListener("drawn", ({ detail: { pending } }) => {
  if (!trial || pending || byId("waiting").hidden || byId("fault").textContent) return;
  byId("waiting").hidden = true;
  setOpen(true);
  byId("canvas").focus({ focusVisible: false });
});
for (const side of SIDES) byId(side).onclick = () => choose(side).catch(onFault);
addEventListener("keydown", ({ key, repeat, ctrlKey, metaKey }) => {
  if (SIDES.includes(key.toLowerCase()) && !repeat && !ctrlKey && !metaKey) byId(key.toLowerCase()).click();
});
showNext().catch(onFault);
