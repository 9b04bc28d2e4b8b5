// Asks the server what the job would give: first its layout, for the stage, and then a dry run's account of it.

import { fail, get, getBitmap } from "./server.js";
import { seenSettingsOf, settingsOf, withOptions } from "./settings.js";
import { JOB, pick, state, update, watch } from "./state.js";

const TYPING_MS = 500;
const REHEARSAL_MS = 600; // So that a slider can come to rest first.

const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);

/** What the backdrop depends on. It is the input's own pixels, whatever the method. */
const plainSettingsOf = (job) => seenSettingsOf(withOptions(job, { method: "bicubic" }));

let changes = 0;
let timer;
let isAsking = false;

async function layOut(job) {
  const { id } = job.painting;
  if (state.whole?.id !== id) update({ whole: { id, bitmap: await getBitmap(`/files/${id}/whole`) }, shown: null });
  const { shown } = state;
  const layout = await get("/layout", { settings: seenSettingsOf(job) });
  const used = { ...job, references: job.references.map((file) => (file.id in layout.refused ? { ...file, isOff: true } : file)) };
  const isAlike = shown && same(plainSettingsOf(shown.job), plainSettingsOf(job));
  const backdrop = isAlike ? shown.backdrop : await getBitmap("/backdrop", { settings: plainSettingsOf(job) });

  const unused = { ...state.unused };
  for (const { id, isOff } of job.references) if (!isOff) unused[id] = layout.refused[id];
  if (!same(unused, state.unused)) update({ unused });
  // Until a tile arrives, the one before it stands in, so that a change does not flash.
  update({ shown: { job: used, layout, backdrop, earlier: isAlike ? shown.job : null } });
}

async function rehearse() {
  const asked = changes;
  const tell = (found) => asked === changes && update(found);
  await get("/rehearsal", { settings: settingsOf(state) }).then(
    (rehearsal) => tell({ rehearsal, fault: "" }),
    (error) => fail(error, (fault) => tell({ fault })),
  );
}

/** One request at a time, and then one for the latest job, so that the server never falls behind a slider. */
async function ask() {
  if (isAsking) return;
  isAsking = true;
  const asked = changes;
  const error = await layOut(pick(JOB)).catch((error) => error);
  isAsking = false;
  if (asked !== changes) return ask();
  if (state.isStale !== Boolean(error)) update({ isStale: Boolean(error) });
  update({ isPreparing: false, fault: "" });
  if (error) fail(error, (fault) => update({ fault }));
  else timer = setTimeout(rehearse, REHEARSAL_MS);
}

/** The account of the job is withdrawn at once. A field that is being typed in gets time to be finished. */
export function refresh({ isTyping = false } = {}) {
  changes++;
  clearTimeout(timer);
  if (!state.painting) return;
  update({ rehearsal: null, isPreparing: true });
  timer = setTimeout(ask, isTyping ? TYPING_MS : 0);
}

watch(JOB, () => refresh({ isTyping: document.activeElement.type === "text" }));
