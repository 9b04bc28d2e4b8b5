// Adding files, by a button or a drop, and the lists of those that were taken or refused.

import { byId, element } from "/shared/ask.js";
import { setMask } from "./brush.js";
import { button, sentence, showRows } from "./parts.js";
import { inTurn } from "./queue.js";
import { address, fail, send } from "./server.js";
import { state, update, watch } from "./state.js";

const OF_ONE_PAINTING = ["crop", "corners", "anchor", "region", "painting_size", "reference_ppi", "title"];
const ROLES = ["painting", "reference", "mask", "profile"];

/** What adding a file does, by its role. */
export const take = {
  painting(painting) {
    const options = Object.fromEntries(Object.entries(state.options).filter(([name]) => !OF_ONE_PAINTING.includes(name)));
    if (!state.painting) options.format = painting.format;
    update({ painting, options, mask: null, earlierMasks: [], tool: null, view: null });
  },
  reference: (file) => update({ references: [...state.references, file] }),
  mask(file) {
    setMask(file);
    byId("protect").open = true;
  },
  profile(profile) {
    update({ profile, options: { ...state.options, profile: "file" } });
    byId("colour").open = true;
  },
};

function refuse(name, role, message) {
  const id = Math.max(0, ...state.refusals.map((each) => each.id)) + 1;
  const reason = message.startsWith(`${name}: `) ? message.slice(name.length + 2) : message;
  update({ refusals: [...state.refusals, { id, name, reason, role: role === "any" ? "reference" : role }] });
  byId(`refused-${state.refusals.at(-1).role}`).closest("details")?.setAttribute("open", "");
}

async function add(file, role) {
  update({ reading: file.name });
  try {
    const painting = ["mask", "any"].includes(role) ? state.painting?.id : null;
    const added = await send("PUT", "/files", { name: file.name, role, painting }, file);
    take[added.role](added);
    return added.role;
  } catch (error) {
    // A browser reports a folder, or a file that it cannot send, as it does a lost connection.
    const message = error.status === 0 ? "it could not be sent; add single files of up to 1 GB while Impasto runs" : error.message;
    refuse(file.name, role, message);
    fail(error, () => {});
  } finally {
    update({ reading: "" });
  }
}

/** After the first that is taken as the painting, the others are references or a mask. */
function addAll(files, role) {
  for (const file of files) {
    inTurn(async () => {
      const taken = await add(file, /\.ic[cm]$/i.test(file.name) ? "profile" : role);
      if (taken === "painting") role = "any";
    });
  }
}

function roleAt(target) {
  if (!state.painting) return "painting";
  if (target.closest("#stage")) return state.tool === "protect" ? "mask" : "painting";
  return target.closest("#protect") ? "mask" : "any";
}

const thumbnails = new Map();

function referenceRow(file) {
  const { id, name, folder, isOff } = file;
  const replace = (...others) => update({ references: state.references.flatMap((each) => (each.id === id ? others : each)) });
  if (!thumbnails.has(id)) {
    thumbnails.set(id, folder ? element("span", { className: "quiet" }, "Folder") : element("img", { src: address(`/files/${id}/thumbnail`), alt: "" }));
  }
  const use = element("input", { type: "checkbox", id: `use-${id}`, checked: !isOff, ariaLabel: `Use ${name}` });
  use.oninput = () => replace({ ...file, isOff: !use.checked });
  const remove = () => {
    replace();
    byId("add").focus();
  };
  const reason = state.unused[id] ? element("small", { className: "refusal" }, `Not used: ${state.unused[id]}`) : "";
  const about = element("span", { className: "about" }, element("span", { className: "name" }, name), reason);
  return element("li", {}, use, thumbnails.get(id), about, button("×", remove, { id: `remove-${id}`, className: "close", ariaLabel: `Remove ${name}` }));
}

function refusalRow({ id, name, reason, role }) {
  const dismiss = () => {
    update({ refusals: state.refusals.filter((each) => each.id !== id) });
    document.querySelector(`#panel [data-adds=${role}]`).focus();
  };
  const about = element("span", { className: "about" }, element("span", { className: "name" }, name), element("small", { className: "refusal" }, sentence(reason)));
  return element("li", {}, about, button("×", dismiss, { id: `dismiss-${id}`, className: "close", ariaLabel: `Dismiss ${name}` }));
}

watch(["references", "unused"], () => showRows(byId("references"), state.references.map(referenceRow)));
watch(["refusals"], () => {
  for (const role of ROLES) showRows(byId(`refused-${role}`), state.refusals.filter((each) => each.role === role).map(refusalRow));
});
watch(["painting"], () => {
  byId("name").textContent = state.painting?.name ?? "No painting yet";
  document.title = state.painting ? `${state.painting.name} · Impasto` : "Impasto";
  document.body.classList.toggle("is-empty", !state.painting);
});
watch(["profile"], () => Object.assign(byId("own-profile"), { text: state.profile?.name ?? "", hidden: !state.profile, disabled: !state.profile }));

for (const role of ROLES) {
  const chooser = byId(`${role}-file`);
  for (const opener of document.querySelectorAll(`[data-adds=${role}]`)) opener.onclick = () => chooser.click();
  chooser.onchange = () => {
    addAll(chooser.files, role);
    chooser.value = "";
  };
}
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.querySelector(".dropping")?.classList.remove("dropping");
    if (type === "dragover") event.target.closest("#protect, #stage, #panel")?.classList.add("dropping");
    if (type === "drop") addAll(event.dataTransfer.files, roleAt(event.target));
  });
}
