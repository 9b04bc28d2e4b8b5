// The foot of the panel: the size, the job's summary and notices, an export's progress and outcome, and the command.

import { byId, element } from "/shared/ask.js";
import { withLinkedFlags } from "./controls.js";
import { isRunning } from "./export.js";
import { sentence } from "./parts.js";
import { refresh } from "./preview.js";
import { address, fail, send } from "./server.js";
import { applies, settingsOf } from "./settings.js";
import { state, update, watch } from "./state.js";

const COPIED_MS = 2000;

/** The last export, unless the job has changed since it ended. */
const current = () => (state.exported && (isRunning() || state.exported.number > state.pastExport) ? state.exported : {});

const reportOf = () => current().report ?? state.rehearsal;

function showText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text; // Or a screen reader would repeat it.
}

function showSize() {
  const layout = state.shown?.layout;
  const pixels = layout && `${layout.size.width.toLocaleString()} × ${layout.size.height.toLocaleString()} pixels, ${+layout.scale.toFixed(2)}×`;
  showText("size", pixels ?? "");
  showText("printed", layout?.printed ? `Prints ${layout.printed[0]} (${layout.printed[1]})` : "");
}

let listed = null;

function showReport() {
  const report = reportOf();
  const fault = sentence(state.refusal || state.fault || (current().state === "failed" ? current().fault : ""));
  if (byId("fault").textContent !== fault) byId("fault").replaceChildren(...withLinkedFlags(fault));
  byId("report").classList.toggle("is-stale", !report);
  byId("report").hidden = !report && Boolean(state.fault);
  byId("command-ready").hidden = !report?.command;
  byId("command-waits").hidden = !report || Boolean(report.command);
  showText("command", report?.command ?? "");
  if (!report || report === listed) return; // The last one stays, dimmed, so that the panel does not jump.
  listed = report;
  showText("facts", report.facts);
  for (const name of ["accounts", "notices"]) byId(name).replaceChildren(...report[name].map((line) => element("li", {}, ...withLinkedFlags(sentence(line)))));
}

function showExport() {
  const { state: phase, progress, number, report, hasFile, page } = current();
  if (!isRunning() && document.activeElement === byId("cancel")) byId("start").focus();
  byId("running").hidden = !isRunning();
  byId("start").ariaDisabled = byId("proof").ariaDisabled = isRunning();
  if (progress > 0 && progress < 1) byId("progress").value = progress;
  else byId("progress").removeAttribute("value");
  const words = { cancelling: "Cancelling…", cancelled: "Cancelled. Nothing was written.", done: `Saved ${report?.path}` };
  showText("outcome", words[phase] ?? "");
  Object.assign(byId("download"), { hidden: !hasFile, href: address("/export/file", { number }) });
  Object.assign(byId("visit"), { hidden: !page, href: `/site/${page}` });
}

watch(["shown"], showSize);
watch(["isStale"], () => byId("sizes").classList.toggle("is-stale", state.isStale));
watch(["rehearsal", "fault", "refusal", "exported", "pastExport"], showReport);
watch(["exported", "pastExport"], showExport);
watch(["options", "sizeBy"], () => {
  byId("proof").hidden = !applies(state, "ppi") || !(state.options.ppi || applies(state, "print_size"));
  byId("start").textContent = state.options.format === "site" ? "Publish" : "Export";
});

byId("keep-inputs").onclick = () =>
  send("POST", "/inputs", { settings: settingsOf(state) }).then(
    () => {
      update({ pastExport: isRunning() ? state.pastExport : (state.exported?.number ?? 0) });
      refresh();
      byId("command-line").querySelector("summary").focus();
    },
    (error) => fail(error),
  );

byId("copy").onclick = () => {
  getSelection().selectAllChildren(byId("command"));
  // The clipboard's newer interface is missing on a plain connection to another machine.
  if (!document.execCommand("copy")) return;
  byId("copy").textContent = "Copied";
  setTimeout(() => (byId("copy").textContent = "Copy"), COPIED_MS);
};
