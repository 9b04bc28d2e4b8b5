// A work's page: its three IIIF sets as a scene for the stage.

import { byId } from "./ask.js";
import { Stage } from "./stage.js";

const sets = JSON.parse(byId("canvas").dataset.layers);
const stage = new Stage(byId("canvas"), { zooms: true, onFault });
const isOn = (id) => byId(id).ariaPressed === "true";
stage.fitted = true;

function onFault() {
  byId("fault").textContent = "A part of the picture did not load. Check the connection, and reload the page.";
}

function layer(name, opacity = 1) {
  const { width, height, tile, suffix } = sets[name];
  const address = (column, row, shrink) => {
    const step = tile * shrink;
    const extent = [Math.min(step, width - column * step), Math.min(step, height - row * step)];
    const region = step >= Math.max(width, height) ? "full" : [column * step, row * step, ...extent];
    return `${name}/${region}/${extent.map((side) => Math.ceil(side / shrink))}/0/default.${suffix}`;
  };
  return { address, opacity, pyramid: sets[name] };
}

function showScene() {
  const layers = [layer("enlargement"), ...(isOn("evidence") ? [layer("evidence", 0.6)] : [])];
  const panes = isOn("beside")
    ? [{ label: "Original", layers: [layer("original")] }, { label: "Enlargement", layers }]
    : [{ label: "", layers }];
  byId("legend").hidden = !isOn("evidence");
  byId("fault").textContent = "";
  stage.show({ size: sets.enlargement, panes });
}

for (const id of ["beside", "evidence"]) {
  byId(id).onclick = () => {
    byId(id).ariaPressed = String(!isOn(id));
    showScene();
  };
}
byId("closer").onclick = () => stage.zoomTo(stage.zoom * 2);
byId("further").onclick = () => stage.zoomTo(stage.zoom / 2);
byId("fit").onclick = () => stage.zoomTo(0);
byId("canvas").ondblclick = ({ offsetX, offsetY }) =>
  stage.zoomTo(stage.zoom * 2, { x: offsetX * devicePixelRatio, y: offsetY * devicePixelRatio });

byId("unserved").remove();
showScene();
