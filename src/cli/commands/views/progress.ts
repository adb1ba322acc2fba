import { stderr } from '../../system/terminal.js';

/** Shows on stderr that `work` goes on: in place on a terminal, else a line now and then. */
export async function withProgress<T>(status: () => string, work: Promise<T>): Promise<T> {
  const stream = stderr();
  const startedAt = Date.now();
  const show = (): void => {
    const line = `${status()} (${Math.round((Date.now() - startedAt) / 1000)}s)`;
    stream.write(stream.isTTY ? `\r${line}\x1b[K` : `${line}\n`);
  };
  const timer = setInterval(show, stream.isTTY ? 500 : 10_000);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    if (stream.isTTY) stream.write('\r\x1b[K');
  }
}
