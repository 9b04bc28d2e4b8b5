// Turns the panel's settings into a scene for the stage.

import { askBitmap, askJson, byId, element } from "/shared/ask.js";
import { Stage } from "/shared/stage.js";
import { Divider } from "./divider.js";
import { setUpExport } from "./export.js";
import { setUpFiles } from "./files.js";

const SURFACES = ["canvas", "panel", "paper", "print"];
const MAX_PANES = 6;

const fields = byId("panel").elements;
const stage = new Stage(byId("canvas"), { zooms: true, onFault });
const divider = new Divider(byId("divider"), showScene);
const isOn = (id) => byId(id).ariaPressed === "true";

let painting = null;
let references = [];
let shown = null; // The last settings that the server took, with its answer.
let asking = new AbortController();

function onFault(error) {
  if (error.name === "AbortError") return;
  byId("fault").textContent = error.message;
  byId("status").textContent = "";
}

function readSettings() {
  const size = fields.by.value === "scale" ? { scale: +fields.scale.value } : { print_size: fields.print_size.value, ppi: +fields.ppi.value };
  const plain = { input: painting.id, ...size, method: fields.method.value };
  const source = references.length ? { references: references.map(({ id }) => id) } : { surface: fields.surface.value };
  return plain.method === "texture" ? { ...plain, ...source, texture: +fields.texture.value } : plain;
}

const query = (settings, more) => new URLSearchParams({ settings: JSON.stringify(settings), ...more });

const tilesOf = (settings, sources = false) => (column, row, shrink) => `/tiles/${column}/${row}?${query(settings, { shrink, sources })}`;

function rivals(settings) {
  const surfaces = SURFACES.map((surface) => [`Built-in ${surface}`, { references: [], surface }]);
  const own = references.map(({ id, name }) => [name, { references: [id] }]);
  const choices = own.length > 1 ? own.slice(-MAX_PANES) : [...own, ...surfaces];
  return choices.map(([label, choice]) => ({ label, layers: [{ address: tilesOf({ ...settings, ...choice }) }] }));
}

function showScene() {
  if (!shown) return;
  const { settings, preview, backdrop, earlier } = shown;
  const textured = settings.method === "texture";
  const comparing = textured && isOn("compare");
  const tracing = textured && !comparing && isOn("sources");
  const from = isOn("divide") && !comparing ? divider.share : 0;
  const { input, scale, print_size, ppi } = settings;
  const layers = [
    { address: tilesOf({ input, scale, print_size, ppi, method: "bicubic" }), to: from },
    { address: tilesOf(settings), from, fallback: earlier && tilesOf(earlier) },
    ...(tracing ? [{ address: tilesOf(settings, true), from, opacity: 0.6 }] : []),
  ];
  stage.show({ ...preview, backdrop, panes: comparing ? rivals(settings) : [{ label: from ? "Before" : "", layers }] });

  byId("divider").hidden = byId("after").hidden = comparing || !isOn("divide");
  byId("divide").disabled = comparing;
  byId("compare").disabled = !textured;
  byId("sources").disabled = !textured || comparing;
  const entries = Object.entries(tracing ? preview.legend : {}).map(([colour, name]) => {
    const dot = element("i");
    dot.style.background = colour;
    return element("li", {}, dot, name);
  });
  byId("legend").replaceChildren(...entries);
}

function showPanel() {
  const byScale = fields.by.value === "scale";
  fields.scale.hidden = !byScale;
  fields.print_size.hidden = byId("resolution").hidden = byScale;
  byId("texturing").disabled = fields.method.value !== "texture";
  byId("surface").hidden = references.length > 0;
  byId("strength").textContent = (+fields.texture.value).toFixed(2);
}

async function refresh() {
  showPanel();
  asking.abort();
  if (!painting) return;
  const { signal } = (asking = new AbortController());
  const settings = readSettings();
  byId("status").textContent = "Preparing…";
  byId("canvas").ariaBusy = "true";
  byId("start").disabled = true;
  const preview = await askJson(`/preview?${query(settings, { format: fields.format.value })}`, { signal });
  const isNew = settings.input !== shown?.settings.input;
  const backdrop = isNew ? await askBitmap(`/files/${settings.input}/overview`, { signal }) : shown.backdrop;
  if (signal.aborted) return;

  // Until a tile arrives, the one before it stands in, so that a change does not flash.
  const earlier = !isNew && preview.scale === shown.preview.scale ? shown.settings : null;
  shown = { settings, preview, backdrop, earlier };
  const { width, height } = preview.size;
  byId("size").textContent = `${width.toLocaleString()} × ${height.toLocaleString()} pixels, ${+preview.scale.toFixed(2)}×`;
  byId("credit").textContent = [preview.credit, ...preview.notices].map((line) => line[0].toUpperCase() + line.slice(1)).join(". ");
  byId("command").textContent = preview.command;
  byId("fault").textContent = "";
  byId("empty").hidden = true;
  byId("canvas").hidden = byId("tools").disabled = byId("export").disabled = byId("start").disabled = false;
  showScene();
  if (isNew) stage.zoomTo(0);
}

const update = () => refresh().catch(onFault);

function setPainting(file) {
  painting = file;
  byId("name").textContent = file.name;
  document.title = `${file.name} · Impasto`;
  return update();
}

function setReferences(files) {
  references = files;
  const rows = files.map((file) => {
    const remove = element("button", { type: "button", ariaLabel: `Remove ${file.name}` }, "×");
    remove.onclick = () => {
      setReferences(references.filter((other) => other !== file));
      byId("add").focus();
    };
    const thumbnail = file.folder ? "Folder" : element("img", { src: `/files/${file.id}/thumbnail`, alt: "" });
    return element("li", { className: "row" }, thumbnail, element("span", { className: "name" }, file.name), remove);
  });
  byId("references").replaceChildren(...rows);
  byId("status").textContent = "";
  return update();
}

stage.addEventListener("drawn", ({ detail: { pending, tooFar } }) => {
  byId("zoom").textContent = `${+(100 * stage.zoom).toPrecision(stage.zoom < 1 ? 2 : 3)}%`;
  byId("status").textContent = pending ? "Rendering…" : tooFar ? "Zoom in to see the texture" : "";
});
byId("fit").onclick = () => stage.zoomTo(0);
byId("actual").onclick = () => stage.zoomTo(1);
for (const id of ["divide", "compare", "sources"]) {
  byId(id).onclick = () => {
    byId(id).ariaPressed = String(!isOn(id));
    showScene();
  };
}
byId("panel").onsubmit = (event) => event.preventDefault();
// Typed values count once they are finished, and the slider as it moves.
byId("panel").onchange = ({ target }) => target.name && target !== fields.texture && update();
byId("panel").oninput = ({ target }) => target === fields.texture && update();

setUpFiles({ onPainting: setPainting, onReference: (file) => setReferences([...references, file]), onFault });
setUpExport(() => query(shown.settings, { format: fields.format.value }), update, onFault);
askJson("/given")
  .then((given) => {
    setReferences(given.references);
    if (given.input) setPainting(given.input);
  })
  .catch(onFault);
