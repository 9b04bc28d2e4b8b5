// All that the page knows. Actions change it through `update`, and the view follows it.

export const state = {
  // "waiting" for the server, "loading" a pair's pixels, "shown" but too new to act on, "open", or "stopped".
  phase: "waiting",
  trial: null, // { id, size, tile }, or null once the voter has seen every pair.
  done: 0,
  total: 0,
  last: null, // The id of the trial whose vote can be taken back.
  fault: "", // Why it stopped.
};

const followers = [];

/** Calls `follower` with the changes of each update. */
export const follow = (follower) => followers.push(follower);

export function update(changes) {
  Object.assign(state, changes);
  for (const follower of followers) follower(changes);
}
