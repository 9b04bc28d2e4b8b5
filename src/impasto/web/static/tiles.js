// Fetches the tiles that are wanted now, and drops the requests for all others.

import { askBitmap } from "./ask.js";

const AT_ONCE = 4; // Leaves the browser connections for everything else.
const KEPT = 200;

export class Tiles {
  #kept = new Map();
  #underWay = new Map();
  #failed = new Set();
  #room = KEPT;

  constructor(onArrival, onFault) {
    Object.assign(this, { onArrival, onFault });
  }

  get(address) {
    const bitmap = this.#kept.get(address);
    if (this.#kept.delete(address)) this.#kept.set(address, bitmap);
    return bitmap;
  }

  /** Takes addresses, most urgent first. Returns how many are still to come. */
  want(addresses) {
    this.#room = Math.max(KEPT, Math.ceil(1.5 * addresses.length)); // Or a large screen would never fill.
    const missing = addresses.filter((address) => !this.#kept.has(address) && !this.#failed.has(address));
    for (const [address, controller] of this.#underWay) {
      if (missing.includes(address)) continue;
      controller.abort();
      this.#underWay.delete(address);
    }
    for (const address of missing) {
      if (this.#underWay.size < AT_ONCE && !this.#underWay.has(address)) this.#fetch(address);
    }
    return missing.length;
  }

  retry() {
    this.#failed.clear();
  }

  async #fetch(address) {
    const controller = new AbortController();
    this.#underWay.set(address, controller);
    try {
      this.#kept.set(address, await askBitmap(address, { signal: controller.signal }));
    } catch (error) {
      if (controller.signal.aborted) return;
      this.#failed.add(address);
      this.onFault(error);
    }
    this.#underWay.delete(address);
    for (const [oldest, bitmap] of [...this.#kept].slice(0, -this.#room)) {
      bitmap.close();
      this.#kept.delete(oldest);
    }
    this.onArrival();
  }
}
