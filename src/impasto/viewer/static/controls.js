// Gives each label with `data-option` its control, from the option's declaration, and keeps the panel true to the state.

import { byId, element } from "/shared/ask.js";
import { applies, settingsOf, sizeBy } from "./settings.js";
import { JOB, setOptions, state, update, watch } from "./state.js";

const MOST_ON_SLIDER = 2;
const SECTION_FOR = { site: "website", iiif: "encoding" }; // What these formats ask for next.

const all = (selector) => [...document.querySelectorAll(selector)];
const controlOf = (label) => label.querySelector("input, select");
const labelFor = (flag) => all("[data-option]").find((label) => !label.hidden && state.form.options[label.dataset.option].flag === flag);

function makeControl({ type, range, choices, default: usual }, { unset }) {
  if (type === "bool") return element("input", { type: "checkbox" });
  if (choices.length) return element("select", {}, ...(unset ? [new Option(unset, "")] : []), ...choices.map((each) => new Option(each)));
  if (range?.[1] <= MOST_ON_SLIDER) return element("input", { type: "range", min: range[0], max: range[1], step: 0.05 });
  // Not a number field, which would pass a slip of the finger on as empty.
  return element("input", { type: "text", inputMode: range ? "decimal" : "text", placeholder: unset ?? usual ?? "", spellcheck: false });
}

function setUp(label) {
  const { option: name, unit = "" } = label.dataset;
  const declaration = state.form.options[name];
  const control = controlOf(label) ?? label.appendChild(makeControl(declaration, label.dataset));
  control.name = name;
  label.title = declaration.help;
  if (control.type === "range") label.append(element("span", { className: "value", ariaHidden: "true" }));
  control.addEventListener("input", () => setOptions({ [name]: control.type === "checkbox" ? control.checked : control.value + unit }));
}

function showValue(label) {
  const { option: name, unit = "" } = label.dataset;
  const control = controlOf(label);
  const value = state.options[name] ?? (control.type === "text" ? "" : (state.form.options[name].default ?? control.defaultValue));
  const text = `${value ?? control.options[0].value}`.replace(unit, "");
  if (control.type === "checkbox") control.checked = value;
  else if (control.value !== text) control.value = text;
  if (control.type === "range") label.lastChild.textContent = unit ? Math.round(text) + unit : (+text).toFixed(2);
}

function showPanel() {
  for (const label of all("[data-option]")) showValue(label);
  for (const part of all("[data-option], [data-needs]")) part.hidden = !applies(state, part.dataset.option ?? part.dataset.needs);
  for (const choice of all("[name=size-by]")) choice.checked = choice.value === sizeBy(state);
  byId("by-print").disabled = state.options.format === "site";

  // A closed section says that something in it is set.
  const settings = state.painting ? settingsOf(state) : {};
  for (const section of all("details[data-sets]")) {
    section.classList.toggle("is-set", section.dataset.sets.split(" ").some((name) => name in settings));
  }
}

/** A refusal starts with the flag that it is about, or names it as the remedy. */
function markFault() {
  const faulty = labelFor(state.fault.match(/--[a-z-]+/)?.[0]);
  for (const label of all("[data-option]")) controlOf(label).ariaInvalid = label === faulty || null;
}

/** Messages are the command line's. Each flag in one leads to its control. */
export const withLinkedFlags = (text) =>
  text.split(/((?<!\S)--[a-z-]+)/).map((piece) => {
    const label = labelFor(piece);
    if (!label) return piece;
    const onclick = (event) => {
      event.preventDefault();
      label.closest("details")?.setAttribute("open", "");
      controlOf(label).focus();
    };
    return element("a", { href: "#", className: "flag", title: `Go to “${label.firstChild.textContent.trim()}”`, onclick }, piece);
  });

watch(["form"], () => {
  const formats = Object.entries(state.form.formats).map(([name, { title }]) => new Option(title, name));
  byId("format").replaceChildren(...formats);
  all("[data-option]").forEach(setUp);
  for (const section of all("details")) {
    section.open = state.opened.includes(section.id);
    section.firstElementChild.onclick = () => requestAnimationFrame(() => section.scrollIntoView({ block: "nearest" }));
    section.ontoggle = () => update({ opened: all("details[open]").map(({ id }) => id) });
  }
});
watch(JOB, showPanel);
watch(["options"], () => (byId("format").value = state.options.format));
watch(["fault"], markFault);

byId("format").oninput = ({ target: { value: format } }) => {
  setOptions({ format });
  const section = byId(SECTION_FOR[format]);
  if (section) Object.assign(section, { open: true }).scrollIntoView({ block: "nearest" });
};
for (const choice of all("[name=size-by]")) choice.oninput = () => update({ sizeBy: choice.value });
