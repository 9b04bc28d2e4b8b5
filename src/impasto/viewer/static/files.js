// Files that are dropped or chosen. One that lands on the stage is the painting, and the panel takes references.

import { askJson, byId } from "/shared/ask.js";

const upload = (file) => askJson(`/files?${new URLSearchParams({ name: file.name })}`, { method: "PUT", body: file });

export function setUpFiles({ onPainting, onReference, onFault }) {
  async function take(files, firstIsPainting) {
    for (const [place, file] of [...files].entries()) {
      byId("status").textContent = `Reading ${file.name}…`;
      await upload(file).then(firstIsPainting && place === 0 ? onPainting : onReference).catch(onFault);
    }
  }

  for (const button of document.querySelectorAll("[data-opens]")) {
    button.onclick = () => byId(button.dataset.opens).click();
  }
  for (const [zone, chooser, isPainting] of [["stage", "painting-file", true], ["panel", "reference-files", false]]) {
    byId(chooser).onchange = ({ target }) => {
      take(target.files, isPainting);
      target.value = "";
    };
    for (const type of ["dragover", "dragleave", "drop"]) {
      byId(zone).addEventListener(type, (event) => {
        byId(zone).classList.toggle("dropping", type === "dragover");
        if (type === "drop") take(event.dataTransfer.files, isPainting);
      });
    }
  }
  for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
}
