import type { Stretch } from '../../files/files.answers.js';
import type { MessageHeader } from '../../mail/mail.answers.js';
import { passes } from '../parts/wording.js';

export type Lane =
  | { agent: string; path?: undefined; messages: MessageHeader[] }
  | { agent: string; path: string; stretches: Stretch[] };

/** For each agent a lane of the mail that it sent, then a lane for each path that it held. */
export function lanesOf(stretches: Stretch[], messages: MessageHeader[], filter: string): Lane[] {
  const held = Map.groupBy(stretches.toReversed(), ({ agent_name }) => agent_name);
  const sent = Map.groupBy(messages, ({ sender_name }) => sender_name);
  const senders = [...sent.keys()].filter((name) => passes(filter, name));
  const agents = [...new Set([...held.keys(), ...senders])].sort((a, b) => a.localeCompare(b));
  return agents.flatMap((agent): Lane[] => {
    const byPath = Map.groupBy(held.get(agent) ?? [], ({ path }) => path);
    return [
      { agent, messages: sent.get(agent) ?? [] },
      ...[...byPath].map(([path, stretches]) => ({ agent, path, stretches })),
    ];
  });
}
