// Starts the page, with the work that was under way or else with the files from the command line.

import { askJson, byId } from "/shared/ask.js";
import "./controls.js";
import { follow } from "./export.js";
import { take } from "./files.js";
import "./report.js";
import { keptWork } from "./saving.js";
import "./scene.js";
import { KEPT, pick, update } from "./state.js";

async function start() {
  const { run, form, given, work } = await askJson("/given");
  const resumed = keptWork(run) ?? work;
  update({ run, form, ...pick(KEPT), references: given.references, ...resumed });
  if (!resumed && given.painting) take.painting(given.painting);
  document.body.classList.remove("is-starting");
  follow();
}

byId("reload").onclick = () => location.reload();
byId("restarted").oncancel = (event) => event.preventDefault();
start().catch(({ message }) => update({ banner: message }));
