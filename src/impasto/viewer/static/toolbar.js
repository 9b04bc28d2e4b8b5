// What lies under and over the stage: the views, the zoom, the legend, the ruler, the tools' bars and the banner.

import { byId, element } from "/shared/ask.js";
import { stage } from "./canvas.js";
import { sentence } from "./parts.js";
import { state, update, watch } from "./state.js";

const USUAL_PPI = 300; // Where the job states none, this gives about what the eye sees of a print at arm's length.
const RULER_INCHES = 5 / 2.54;
const TOGGLES = { divide: "divided", compare: "comparing", sources: "tracing" };

/** The zoom at which an inch of the print is an inch of the screen. */
export const printZoom = () => (state.screenPpi * devicePixelRatio) / (state.shown?.layout.ppi ?? USUAL_PPI);

/** The views that are on, of those that the result can have. */
export function viewOf({ shown, tool, ...wanted }) {
  const isResult = Boolean(shown) && !tool;
  const isTextured = isResult && shown.layout.isTextured;
  const comparing = isTextured && wanted.comparing;
  const tracing = isTextured && !comparing && wanted.tracing;
  const can = { divided: isResult && !comparing && !tracing, comparing: isTextured, tracing: isTextured && !comparing };
  return { can, divided: can.divided && wanted.divided, comparing, tracing };
}

function showViews() {
  const view = viewOf(state);
  for (const [id, name] of Object.entries(TOGGLES)) Object.assign(byId(id), { ariaPressed: view[name], disabled: !view.can[name] });
  byId("divider").hidden = byId("after").hidden = !view.divided;
  byId("legend").hidden = !view.tracing;
  const entries = Object.entries(state.shown?.layout.legend ?? {}).map(([colour, name]) => {
    const ramp = element("i");
    ramp.style.background = colour === "#ffffff" ? colour : `linear-gradient(to right, #000, ${colour})`;
    return element("li", {}, ramp, name);
  });
  byId("sources-named").replaceChildren(...entries);
  byId("print-size").textContent = state.shown?.layout.ppi ? "Print size" : "Arm’s length";
  byId("trim-key").hidden = !state.shown?.layout.trim || Boolean(state.tool);
  for (const bar of document.querySelectorAll("[data-bar]")) bar.hidden = !bar.dataset.bar.split(" ").includes(state.tool ?? "result");
}

let drawn = {};

function showStatus() {
  const { reading, isPreparing, tool } = state;
  const hint = drawn.tooFar && !viewOf(state).tracing ? "Zoom in to see the texture" : "";
  byId("status").textContent = reading ? `Reading ${reading}…` : isPreparing && !tool ? "Preparing…" : drawn.pending ? "Rendering…" : hint;
  byId("stage").ariaBusy = isPreparing;
}

stage.addEventListener("drawn", ({ detail }) => {
  drawn = detail;
  const isPrintSize = Boolean(state.shown) && !state.tool && Math.abs(stage.zoom / printZoom() - 1) < 1e-6;
  byId("zoom").textContent = state.shown ? `${+(100 * stage.zoom).toPrecision(stage.zoom < 1 ? 2 : 3)}%` : "";
  byId("ruler").hidden = !isPrintSize || !state.shown.layout.ppi;
  for (const [id, isOn] of Object.entries({ fit: stage.fitted, "print-size": isPrintSize, actual: !stage.fitted && stage.zoom === 1 })) {
    byId(id).classList.toggle("is-current", isOn);
  }
  showStatus();
});

watch(["shown", "tool", ...Object.values(TOGGLES)], showViews);
watch(["reading", "isPreparing"], showStatus);
watch(["screenPpi"], () => {
  byId("screen-ppi").value = state.screenPpi;
  byId("ruler-bar").style.width = `${RULER_INCHES * state.screenPpi}px`;
});
watch(["banner"], () => {
  byId("banner").hidden = !state.banner;
  byId("banner-text").textContent = sentence(state.banner);
});
watch(["isStale", "tool"], () => byId("stage").classList.toggle("is-stale", state.isStale && !state.tool));

byId("fit").onclick = () => stage.zoomTo(0);
byId("actual").onclick = () => stage.zoomTo(1);
byId("print-size").onclick = () => stage.zoomTo(printZoom());
byId("closer").onclick = () => stage.zoomTo(stage.zoom * 2);
byId("further").onclick = () => stage.zoomTo(stage.zoom / 2);
byId("screen-ppi").oninput = ({ target }) => {
  update({ screenPpi: +target.value });
  stage.zoomTo(printZoom());
};
for (const [id, name] of Object.entries(TOGGLES)) byId(id).onclick = () => update({ [name]: !state[name] });
byId("compare").addEventListener("click", () => state.comparing && stage.fitted && stage.zoomTo(1)); // Textures differ only close up.
byId("close-banner").onclick = () => update({ banner: "" });

function leaveTool() {
  update({ tool: null, view: null });
  stage.canvas.focus({ focusVisible: false });
}

for (const opener of document.querySelectorAll("[data-tool]")) opener.onclick = () => update({ tool: opener.dataset.tool, view: null });
byId("done").onclick = leaveTool;
addEventListener("keydown", ({ key }) => key === "Escape" && (state.banner ? update({ banner: "" }) : state.tool && leaveTool()));
