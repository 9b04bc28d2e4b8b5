// The line between before and after.

const MOVES = { ArrowLeft: -0.05, ArrowRight: 0.05, Home: -1, End: 1 };

export class Divider {
  constructor(handle, onMove) {
    this.handle = handle;
    this.#place(0.5);
    const move = (share) => {
      this.#place(share);
      onMove();
    };
    handle.addEventListener("pointerdown", (event) => handle.setPointerCapture(event.pointerId));
    handle.addEventListener("pointermove", (event) => {
      const { left, width } = handle.parentElement.getBoundingClientRect();
      if (handle.hasPointerCapture(event.pointerId)) move((event.clientX - left) / width);
    });
    handle.addEventListener("keydown", (event) => event.key in MOVES && move(this.share + MOVES[event.key]));
  }

  #place(share) {
    this.share = Math.min(Math.max(share, 0), 1);
    this.handle.style.left = `${100 * this.share}%`;
    this.handle.ariaValueNow = Math.round(100 * this.share);
  }
}
