// From a job as the panel holds it to the settings that the server takes.

import { state } from "./state.js";

const isTextured = ({ options }) => (options.method ?? "texture") === "texture";
const formatOf = ({ options }) => state.form.formats[options.format];
const isSite = ({ options }) => options.format === "site";
const referencesOf = (job) => (isTextured(job) ? job.references.filter(({ isOff }) => !isOff) : []);
const has = (job, name) => Boolean(job.options[name]) && applies(job, name);

/** A site has no sheet, so it cannot be sized as a print. */
export const sizeBy = (job) => (job.sizeBy === "print" && isSite(job) ? "factor" : job.sizeBy);

/** When an option has any effect, beyond what its declaration says. Otherwise its control is hidden, and it is not sent. */
const NEEDS = {
  scale: (job) => sizeBy(job) === "factor",
  print_size: (job) => sizeBy(job) === "print",
  width: (job) => sizeBy(job) === "pixels",
  height: (job) => sizeBy(job) === "pixels",
  fill: (job) => sizeBy(job) === "print" || (has(job, "width") && has(job, "height")),
  anchor: (job) => has(job, "fill"),
  border_colour: (job) => has(job, "border"),
  texture: isTextured,
  protect: isTextured,
  seed: (job) => job.options.method !== "bicubic",
  surface: (job) => !referencesOf(job).length,
  reference_ppi: (job) => referencesOf(job).length > 0,
  painting_size: (job) => referencesOf(job).length > 0 || has(job, "corners"),
  profile: (job) => !formatOf(job).tiled,
  intent: (job) => has(job, "profile"),
  quality: (job) => formatOf(job).lossy,
  depth: (job) => formatOf(job).deep,
  pyramid: (job) => job.options.format === "tiff",
  base_url: (job) => ["iiif", "site"].includes(job.options.format),
};

/** Without these the job would have another size, so an empty one is sent, and refused. */
const REQUIRED = ["scale", "print_size"];

export function applies(job, name) {
  const { methods, forFile, forSite } = state.form.options[name];
  const suitsMethod = !methods.length || methods.includes(job.options.method ?? "texture");
  return (isSite(job) ? forSite : forFile) && suitsMethod && (NEEDS[name]?.(job) ?? true);
}

export function settingsOf(job) {
  const references = referencesOf(job).map(({ id }) => id);
  const { profile, format } = job.options;
  const values = {
    ...job.options,
    references: references.length ? references : "",
    protect: job.mask?.id,
    profile: profile === "file" ? job.profile.id : profile,
  };
  const isSet = (name) => REQUIRED.includes(name) || (values[name] && `${values[name]}` !== `${state.form.options[name].default}`);
  const names = Object.keys(state.form.options).filter((name) => applies(job, name) && isSet(name));
  return { input: job.painting.id, ...Object.fromEntries(names.map((name) => [name, values[name]])), format };
}

/** Only what shapes the pixels on the screen, so that another format or title fetches no tile again. */
export const seenSettingsOf = (job) =>
  Object.fromEntries(Object.entries(settingsOf(job)).filter(([name]) => state.form.options[name]?.isSeen ?? true));

export const withOptions = (job, changes) => ({ ...job, options: { ...job.options, ...changes } });
