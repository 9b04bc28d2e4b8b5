// Keeps the work: at once in this tab, for a reload, and soon after in the server, for a new tab.

import { sendJson } from "./server.js";
import { KEPT, pick, state, watch } from "./state.js";

const KEY = "impasto-work";
const PAUSE_MS = 500;

function inStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // A browser that blocks cookies blocks this too. The server's copy then serves.
  }
}

/** What this tab kept, if it was for the same run. */
export function keptWork(run) {
  const kept = inStorage((storage) => JSON.parse(storage.getItem(KEY)));
  return kept?.run === run ? kept.work : null;
}

let waiting = null;

function tellServer() {
  if (!waiting) return;
  clearTimeout(waiting);
  waiting = null;
  sendJson("/work", {}, pick(KEPT), { keepalive: true }).catch(() => {}); // The next change sends it all again.
}

watch(KEPT, () => {
  inStorage((storage) => storage.setItem(KEY, JSON.stringify({ run: state.run, work: pick(KEPT) })));
  waiting ??= setTimeout(tellServer, PAUSE_MS);
});
addEventListener("pagehide", tellServer);
