import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { range } from '../test/support/processes.js';
import { randomMail } from './corpus.js';

const agent = new Agent({ keepAlive: true, timeout: 4000 });

/** One call that must succeed. It is lighter than fetch, as the load shares the machine with what it measures. */
export function call({ url, path }, method, route, input, { body, signal } = {}) {
  const fields = { ...(path && { project_path: path }), ...input };
  const address = `${url}/api/${route}${method === 'GET' ? `?${new URLSearchParams(fields)}` : ''}`;
  return new Promise((resolve, reject) => {
    const sent = request(
      address,
      { method, agent, signal, headers: { 'content-type': 'application/json' } },
      (response) => {
        if (response.statusCode === 200) response.resume().on('end', resolve).on('error', reject);
        else response.toArray().then((chunks) => reject(new Error(`${route}: ${chunks.join('')}`)));
      },
    ).on('error', reject);
    if (body) body.pipe(sent);
    else sent.end(method === 'POST' ? JSON.stringify(fields) : undefined);
  });
}

const send = (project) => call(project, 'POST', 'mail/send', randomMail());

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

export async function millisecondsOf(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Clients that each send as soon as they are answered, spread over the projects. Gives sends a second. */
export async function flood(projects, clients, isOver) {
  let sent = 0;
  const client = async (index) => {
    for (; !isOver(); sent++) await send(projects[index % projects.length]);
  };
  const milliseconds = await millisecondsOf(() => Promise.all(range(clients).map(client)));
  return (sent * 1000) / milliseconds;
}

export function sendRate(projects, clients, seconds = 3) {
  const end = performance.now() + seconds * 1000;
  return flood(projects, clients, () => performance.now() > end);
}

/** Runs the contenders in turn, round after round, and gives each one's median. The first fifth warms up. */
export async function interleave(rounds, ...contenders) {
  const results = contenders.map(() => []);
  for (let round = -Math.ceil(rounds / 5); round < rounds; round++) {
    for (const [index, measure] of contenders.entries()) {
      const result = await measure();
      if (round >= 0) results[index].push(result);
    }
  }
  return results.map(median);
}

/** A process's resident memory in MB, now (`VmRSS`) or at its peak (`VmHWM`). Linux only. */
export function megabytesOf({ program }, field = 'VmHWM') {
  const status = readFileSync(`/proc/${program.pid}/status`, 'utf8');
  return Math.round((Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1]) * 1024) / 1e6);
}
