// All that the page knows. Actions change it through `update`, and each part of the page watches what it shows.

/** What makes the job. Files are { id, name }. */
const job = {
  painting: null,
  references: [], // One with `isOff` is listed, but not used.
  mask: null,
  profile: null, // An ICC file, which counts while the option `profile` is "file".
  sizeBy: "factor", // Or "print" or "pixels".
  options: { scale: "8", print_size: "60x80cm", ppi: "300", format: "jpeg" }, // As typed. One that is absent has its default.
};

/** What else a reload brings back. */
const surroundings = {
  refusals: [], // { id, name, reason, role } of each file that was not taken.
  earlierMasks: [],
  opened: [], // The ids of the panel's open sections.
  tool: null, // "crop", "position" or "protect", which each show the picture in place of the result.
  brush: { mode: "brush", width: 40 },
  divided: true,
  comparing: false,
  tracing: false,
  view: null, // { zoom, centre }, or null while the picture is fitted.
  screenPpi: 96, // In CSS pixels.
  pastExport: 0, // The number of the last export whose outcome is no longer shown.
};

export const JOB = Object.keys(job);
export const KEPT = [...JOB, ...Object.keys(surroundings)];

export const state = {
  ...job,
  ...surroundings,
  run: null, // This start of the server.
  form: null, // The declarations of options and formats.
  connection: "open", // Or "lost" or "restarted".
  banner: "",
  reading: "", // The name of a file that is being added.
  whole: null, // { id, bitmap } of the painting as it is.
  shown: null, // { job, layout, backdrop, earlier }: the last job that the server took.
  isPreparing: false,
  isStale: false, // Whether the server refused to lay out the job as it now is.
  unused: {}, // Why each of these references cannot serve.
  rehearsal: null, // What a dry run says of the job.
  fault: "", // Why the job cannot be done.
  refusal: "", // Why the last export was not begun.
  exported: null, // The server's word on the last export.
};

const watchers = [];

/** Calls `watcher` after each update of any of these keys. */
export const watch = (keys, watcher) => watchers.push({ keys, watcher });

export function update(changes) {
  Object.assign(state, changes);
  for (const { keys, watcher } of watchers) if (keys.some((key) => key in changes)) watcher(changes);
}

export const pick = (keys) => Object.fromEntries(keys.map((key) => [key, state[key]]));

export const setOptions = (changes) => update({ options: { ...state.options, ...changes } });
