// Starts, follows and cancels an export. Asking after it also shows whether the server is still there.

import { byId } from "/shared/ask.js";
import { onPress } from "./parts.js";
import { refresh } from "./preview.js";
import { whenIdle } from "./queue.js";
import { fail, get, send } from "./server.js";
import { settingsOf } from "./settings.js";
import { JOB, state, update, watch } from "./state.js";

const POLL_MS = 200;
const RETRY_MS = 1000;

export const isRunning = () => ["starting", "running", "cancelling"].includes(state.exported?.state);

let timer;
let asked = 0;
let starting = null; // The request that starts an export, until it is answered.

function retry() {
  clearTimeout(timer);
  if (state.connection !== "restarted") timer = setTimeout(follow, RETRY_MS);
}

export async function follow() {
  clearTimeout(timer);
  const own = ++asked;
  try {
    const exported = await get("/export");
    if (own !== asked || starting) return; // A later answer is on its way.
    const [wasRunning, wasLost] = [isRunning(), state.connection === "lost"];
    update({ exported, ...(wasLost && { connection: "open", banner: "" }) });
    if (wasLost || (wasRunning && !isRunning())) refresh();
    if (isRunning()) timer = setTimeout(follow, POLL_MS);
  } catch (error) {
    if (error.status || state.connection === "open") fail(error, () => {}); // A banner that was closed stays so.
    retry();
  }
}

/** It takes the job as it stands in the panel, and does not wait for the stage to show it. */
async function start(more) {
  if (isRunning()) return;
  update({ pastExport: state.exported?.number ?? state.pastExport, exported: { state: "starting" }, refusal: "" });
  starting = whenIdle().then(() => send("POST", "/export", { settings: { ...settingsOf(state), ...more } }));
  await starting.catch((error) => {
    update({ exported: null });
    fail(error, (refusal) => update({ refusal }));
  });
  starting = null;
  follow();
}

async function cancel() {
  const stop = () => send("DELETE", "/export").catch((error) => fail(error));
  update({ exported: { ...state.exported, state: "cancelling" } });
  // A cancel could overtake the start, so it is sent both before and after that is answered.
  if (starting) await Promise.allSettled([stop(), starting]);
  await stop();
  follow();
}

onPress(byId("start"), start);
onPress(byId("proof"), () => start({ proof: true }));
onPress(byId("cancel"), cancel);

// An outcome is about the job as it was.
watch(JOB, () => isRunning() || update({ pastExport: state.exported?.number ?? state.pastExport, refusal: "" }));
watch(["connection"], () => {
  if (state.connection === "lost") retry();
  if (state.connection === "restarted") byId("restarted").showModal();
});
addEventListener("focus", () => state.run && follow());
