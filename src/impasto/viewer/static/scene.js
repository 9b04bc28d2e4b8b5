// Turns the state into a scene for the stage: the result, its rivals side by side, or the picture under a tool.

import { byId, element } from "/shared/ask.js";
import { drawMask } from "./brush.js";
import { stage } from "./canvas.js";
import { drawCrop } from "./crop.js";
import { Divider } from "./divider.js";
import { cornersOf, drawOutline } from "./outline.js";
import { button } from "./parts.js";
import { drawPosition } from "./position.js";
import { address, fail, getBitmap } from "./server.js";
import { applies, seenSettingsOf, withOptions } from "./settings.js";
import { state, update, watch } from "./state.js";
import { printZoom, viewOf } from "./toolbar.js";

const SURFACES = [...document.querySelectorAll("[data-option=surface] option")].map(({ value }) => value).slice(1);
const MAX_PANES = 6;
const PADDING = 20;
const TOOL_SIDE = 4096; // A picture under a tool is given this size, so that even a small one fills the stage.
const MAP_OPACITY = 0.7;
const TRIM_DASHES = [6, 5];

const divider = new Divider(byId("divider"), showScene);

function tilesOf(job, path = "/tiles") {
  const settings = seenSettingsOf(job);
  return (column, row, shrink, span) => address(`${path}/${column}/${row}`, { settings, shrink, span: span > 1 ? span : null });
}

/** Each of the last references alone or, if there are not two, each built-in surface too. */
function rivals(job) {
  const only = (references, chosen) => references.map((file) => ({ ...file, isOff: file.id !== chosen }));
  const usable = job.references.filter(({ id }) => !state.unused[id]);
  const own = usable.map(({ id, name }) => [name, ({ references }) => ({ references: only(references, id) })]);
  const builtIn = SURFACES.map((surface) => [
    `Built-in ${surface}`,
    ({ references, options }) => ({ references: only(references), options: { ...options, surface } }),
  ]);
  return (own.length > 1 ? own.slice(-MAX_PANES) : [...own, ...builtIn]).map(([name, changesTo]) => {
    const keep = () => {
      update({ ...changesTo(state), comparing: false });
      byId("compare").focus();
    };
    const label = element("div", { className: "rival" }, element("b", {}, name), button("Keep this one", keep, { ariaLabel: `Keep this one: ${name}` }));
    return { label, layers: [{ address: tilesOf({ ...job, ...changesTo(job) }) }] };
  });
}

function resultScene({ job, layout, backdrop, earlier }) {
  const { divided, comparing, tracing } = viewOf(state);
  const from = divided ? divider.share : 0;
  const layers = [
    { address: tilesOf(withOptions(job, { method: "bicubic" })), to: from },
    { address: tilesOf(job), from, fallback: earlier && tilesOf(earlier) },
    ...(tracing ? [{ address: tilesOf(job, "/map"), opacity: MAP_OPACITY, isSampled: true }] : []),
  ];
  const { size, tile, offset, trim } = layout;
  const decorate = (context, picture) => trim && drawOutline(context, picture, cornersOf(trim), TRIM_DASHES);
  const panes = comparing ? rivals(job) : [{ label: from ? "Before" : "", layers }];
  return { size, tile, offset, backdrop, decorate, panes, leastZoom: printZoom() };
}

function plainScene(backdrop, decorate) {
  const factor = TOOL_SIDE / Math.max(backdrop.width, backdrop.height);
  return { size: { width: backdrop.width * factor, height: backdrop.height * factor }, backdrop, decorate, panes: [{ label: "", layers: [{}] }] };
}

let cropped = {}; // The picture before it is laid on the sheet, and what it was asked for with.

function croppedPicture() {
  const { input, crop, corners, painting_size } = seenSettingsOf(state.shown.job);
  const settings = { input, crop, corners, painting_size, method: "bicubic", scale: 2 };
  if (cropped.key !== JSON.stringify(settings)) {
    const asked = (cropped = { key: JSON.stringify(settings) });
    getBitmap("/backdrop", { settings })
      .then((bitmap) => Object.assign(asked, { bitmap }))
      .then(showScene, (error) => {
        cropped = {};
        fail(error);
      });
  }
  return cropped.bitmap;
}

function scene() {
  const { tool, shown, whole, isStale } = state;
  if (tool === "crop" || tool === "protect") return plainScene(whole.bitmap, tool === "crop" ? drawCrop : drawMask);
  if (!shown) return isStale && plainScene(whole.bitmap);
  return tool === "position" ? croppedPicture() && plainScene(croppedPicture(), drawPosition) : resultScene(shown);
}

function showScene() {
  const next = state.painting && state.whole?.id === state.painting.id && scene();
  stage.show(next ? { ...next, padding: PADDING * devicePixelRatio } : null);
}

watch(["shown", "whole", "isStale", "tool", "divided", "comparing", "tracing", "screenPpi"], showScene);
watch(["options"], () => {
  const needs = { position: "anchor", protect: "protect" }[state.tool];
  if (needs && !applies(state, needs)) update({ tool: null, view: null });
  else if (state.tool) stage.redraw();
});
