/** A view has its full height once nothing has been loading for this long. */
const QUIET_MS = 400;
const LONGEST_MS = 10_000;

const loads = new Set<object>();
let aim: (() => void) | undefined;

/** Notes that a view's first answer is on its way, until the returned function is called. */
export function whileLoading(): () => void {
  const load = {};
  loads.add(load);
  return () => loads.delete(load);
}

export const isAiming = (): boolean => aim !== undefined;

export const stopAiming = (): void => (aim = undefined);

for (const type of ['wheel', 'touchstart', 'pointerdown', 'keydown'])
  addEventListener(type, stopAiming, { capture: true, passive: true });

/** A view grows as its answers come. So this scrolls in every frame, until it is whole or the reader moves. */
export function aimScroll(scroll: () => void): void {
  const began = performance.now();
  let busyAt = began;
  const step = (): void => {
    if (aim !== step) return;
    scroll();
    const time = performance.now();
    if (loads.size > 0) busyAt = time;
    if (time - busyAt > QUIET_MS || time - began > LONGEST_MS) stopAiming();
    else requestAnimationFrame(step);
  };
  aim = step;
  step();
}
