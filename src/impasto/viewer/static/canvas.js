// The stage, and its view as the state keeps it.

import { byId } from "/shared/ask.js";
import { Stage } from "/shared/stage.js";
import { fail } from "./server.js";
import { state, update, watch } from "./state.js";

export const stage = new Stage(byId("canvas"), { zooms: true, onFault: (error) => fail(error) });

/** Calls `press` when the main button goes down on the picture while a tool is in use. If it returns true, the stage does not pan. */
export function onToolPress(tool, press) {
  const listener = (event) => {
    const isMeant = state.tool === tool && event.target === stage.canvas && event.button === 0 && event.isPrimary && stage.scene && stage.picture;
    if (isMeant && press(event)) event.stopPropagation();
  };
  byId("stage").addEventListener("pointerdown", listener, { capture: true });
}

const currentView = () => (stage.fitted ? null : { zoom: stage.zoom, centre: stage.centre });

watch(["view"], () => {
  if (JSON.stringify(state.view) === JSON.stringify(currentView())) return;
  Object.assign(stage, { fitted: !state.view }, state.view).redraw();
});
stage.addEventListener("drawn", () => JSON.stringify(state.view) === JSON.stringify(currentView()) || update({ view: currentView() }));
