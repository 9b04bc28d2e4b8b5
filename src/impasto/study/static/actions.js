// What a voter can do, and what the server is told of it.

import { ask, askJson } from "/shared/ask.js";
import { state, update } from "./state.js";

const LEAST_LOOK_MS = 500; // A press that comes sooner was meant for the pair before.

let opening;

function enter(phase, changes) {
  clearTimeout(opening);
  update({ phase, ...changes });
}

export const stop = (fault) => enter("stopped", { fault });

/** Called once all that the voter needs is on the screen. */
export function markShown() {
  enter("shown");
  opening = setTimeout(() => enter("open"), LEAST_LOOK_MS);
}

/** Asks the server where this voter stands. */
export async function resume() {
  enter("waiting");
  try {
    const { done, total, last, ...trial } = await askJson("/trial", { method: "POST" });
    enter("loading", { done, total, last, trial: trial.id ? trial : null });
    if (!state.trial) markShown();
  } catch (error) {
    stop(error.message);
  }
}

async function send(method, address, failure) {
  if (state.phase !== "open") return;
  enter("waiting");
  await ask(address, { method }).then(resume, (error) => stop(`${failure} ${error.message}`));
}

export const vote = (side) => send("POST", `/trials/${state.trial.id}/${side}`, "This vote was not stored.");

export const undo = () => send("DELETE", `/trials/${state.last}/vote`, "The vote was not taken back.");

export const nextVoter = () => send("DELETE", "/voter", "The next voter cannot start yet.");
