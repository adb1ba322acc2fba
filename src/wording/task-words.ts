import { oneLine } from '../common/plain-text.js';

interface Terms {
  state: string;
  importance: string;
  agent_name: string | null;
  to: string | null;
  role: string | null;
  after: number[];
}

/** How a task stands, such as "open, high, for the role reviewer, after 3". */
export function termsOfTask({ state, importance, agent_name, to, role, after }: Terms): string {
  const ifOpen = [
    to && `for ${to}`,
    role && `for the role ${role}`,
    after.length > 0 && `after ${oneLine(after.join(' '), 40)}`,
  ];
  return [
    agent_name ? `${state}, ${agent_name}` : state,
    importance !== 'normal' && importance,
    ...(state === 'open' ? ifOpen : []),
  ]
    .filter(Boolean)
    .join(', ');
}
