// Files and strokes reach the job one after another, and an export waits for them all.

import { fail } from "./server.js";

let queue = Promise.resolve();

export function inTurn(step) {
  queue = queue.then(step).catch((error) => fail(error));
}

export const whenIdle = () => queue;
