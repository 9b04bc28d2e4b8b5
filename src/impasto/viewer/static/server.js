// Talking to this run of the server.

import { askBitmap, askJson } from "/shared/ask.js";
import { state, update } from "./state.js";

const RESTARTED = [403, 410]; // A new run has another token too.

/** An address with its query, from which what is null is left out. */
export function address(path, query) {
  const pairs = Object.entries({ ...query, run: state.run }).filter(([, value]) => value != null);
  return `${path}?${new URLSearchParams(pairs.map(([name, value]) => [name, typeof value === "object" ? JSON.stringify(value) : value]))}`;
}

export const get = (path, query) => askJson(address(path, query));

export const getBitmap = (path, query) => askBitmap(address(path, query));

export const send = (method, path, query, body) => askJson(address(path, query), { method, body });

export const sendJson = (path, query, value, options) =>
  askJson(address(path, query), { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(value), ...options });

/** Notes a failure of the connection. Any other error goes to `onRefusal`, or else into the banner. */
export function fail(error, onRefusal = (banner) => update({ banner })) {
  if (RESTARTED.includes(error.status)) update({ connection: "restarted" });
  else if (error.status !== 0) onRefusal(error.message);
  else if (state.connection !== "restarted") update({ connection: "lost", banner: error.message });
}
