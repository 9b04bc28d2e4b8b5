// Small things that several parts of the page need.

import { element } from "/shared/ask.js";

/** With a capital, unless it starts with a file's name. */
export const sentence = (text) => (/^\S*[./]|^[^,]*?\.\w+: /.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));

export const button = (text, onclick, properties) => element("button", { type: "button", onclick, ...properties }, text);

/** The second click of a double click does nothing, however slowly it comes. */
export function onPress(target, action) {
  target.onclick = ({ detail: clicks }) => clicks > 1 || action();
}

/** Replaces a list's rows. The focus stays on the control with the same id. */
export function showRows(list, rows) {
  const focused = list.contains(document.activeElement) && document.activeElement.id;
  list.replaceChildren(...rows);
  if (focused) document.getElementById(focused)?.focus();
}

/** Calls `move` as a pressed pointer moves, and `end` when it is lifted. */
export function followDrag(event, move, end) {
  const { target, pointerId } = event;
  const following = new AbortController();
  const on = (type, action) => target.addEventListener(type, (next) => next.pointerId === pointerId && action(next), following);
  target.setPointerCapture(pointerId);
  on("pointermove", move);
  for (const type of ["pointerup", "pointercancel"]) {
    on(type, () => {
      following.abort();
      end();
    });
  }
}
