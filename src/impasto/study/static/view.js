// Makes the page show the state.

import { byId } from "/shared/ask.js";
import { Stage } from "/shared/stage.js";
import { markShown, stop } from "./actions.js";
import { follow, state } from "./state.js";

export const SIDES = ["a", "b"];

const stage = new Stage(byId("canvas"), { zooms: false, onFault: (error) => stop(error.message) });

// Both sides appear at once, when the last of their tiles has come.
stage.addEventListener("drawn", ({ detail: { pending } }) => {
  if (state.phase !== "loading" || pending) return;
  markShown();
  byId("canvas").focus({ focusVisible: false });
});

follow(function showPair({ trial }) {
  if (!trial) return;
  const paneOf = (side) => ({
    label: side.toUpperCase(),
    layers: [{ address: (column, row) => `/trials/${trial.id}/${side}/${column}/${row}` }],
  });
  stage.centre = { x: 0.5, y: 0.5 };
  stage.show({ ...trial, panes: SIDES.map(paneOf) });
});

follow(function showControls() {
  const { phase, trial, done, total, last, fault } = state;
  const isFinished = !trial && ["shown", "open"].includes(phase);
  byId("count").textContent = trial ? `Pair ${done + 1} of ${total}` : "";
  byId("waiting").hidden = !["waiting", "loading"].includes(phase);
  byId("finished").hidden = !isFinished;
  byId("choices").hidden = isFinished;
  byId("stopped").hidden = phase !== "stopped";
  byId("fault").textContent = phase === "stopped" ? fault : "";
  for (const side of SIDES) byId(side).disabled = phase !== "open" || !trial;
  for (const id of ["undo", "next-voter"]) byId(id).disabled = phase !== "open" || !last;
  if (phase === "stopped") byId("continue").focus();
});
