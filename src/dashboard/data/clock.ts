import { signal } from '@preact/signals';

/** The Date header has whole seconds, so a smaller difference is noise. */
const NOTICEABLE_SKEW_MS = 3000;

let skew = 0;

/** The service's time, updated each second: "time left" must not trust the browser's clock. */
export const now = signal(Date.now());
setInterval(() => (now.value = Date.now() + skew), 1000);

export function setClockBy(response: Response): void {
  const measured = Date.parse(response.headers.get('date') ?? '') + 500 - Date.now();
  if (Math.abs(measured - skew) > NOTICEABLE_SKEW_MS) {
    skew = measured;
    now.value = Date.now() + skew;
  }
}
