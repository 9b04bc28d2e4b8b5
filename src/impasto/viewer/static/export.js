// Starts, follows and cancels the export.

import { ask, askJson, byId, element } from "/shared/ask.js";

const POLL_MS = 200;

function outcomeOf({ state, path, fault }) {
  if (state !== "done") return { running: [], cancelled: ["Cancelled. Nothing was written."], failed: [fault] }[state];
  return [`Saved ${path} `, path.endsWith(".dzi") ? "" : element("a", { href: "/export/file" }, "Download")];
}

export function setUpExport(query, onEnd, onFault) {
  async function follow() {
    const status = await askJson("/export");
    if (!status) return;
    const running = status.state === "running";
    const hadFocus = [byId("start"), byId("cancel")].includes(document.activeElement);
    byId("start").hidden = running;
    byId("cancel").hidden = byId("progress").hidden = !running;
    if (hadFocus) byId(running ? "cancel" : "start").focus();
    byId("progress").value = status.progress;
    byId("outcome").replaceChildren(...outcomeOf(status));
    if (running) setTimeout(() => follow().catch(onFault), POLL_MS);
    else onEnd();
  }

  byId("start").onclick = () => ask(`/export?${query()}`, { method: "POST" }).then(follow).catch(onFault);
  byId("cancel").onclick = () => ask("/export", { method: "DELETE" }).catch(onFault);
  follow().catch(onFault);
}
