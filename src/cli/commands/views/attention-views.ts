import type {
  AttentionAnswer,
  AttentionItem,
  Happening,
} from '../../../attention/attention.answers.js';
import { fromNow, oneLine, quoted, shownPath } from '../../../common/plain-text.js';
import { lines } from '../../../wording/lines.js';
import { placeOf } from '../../../wording/place.js';
import { paragraphs, section } from '../../system/layout.js';

const HAPPENED: Record<Happening['what'], string> = {
  landed: 'Landed',
  turned_back: 'Turned back',
  done: 'Tasks done',
  sent_back: 'Reviews that asked for changes',
  failed: 'Tasks failed',
  started: 'Agents started',
  ended: 'Agents ended',
  threads: 'Threads with new mail',
};

export function itemView(item: AttentionItem): string {
  const { kind, agent_name, since, detail, next, host, checkout, branch } = item;
  const shown = (name: string | null): string | null => name && shownPath(name, 200);
  return lines(
    `${kind}, ${fromNow(since)}: ${[agent_name, oneLine(detail)].filter(Boolean).join(' ')}`,
    `  ${[placeOf({ host: shown(host), checkout: shown(checkout), branch: shown(branch) }), next].filter(Boolean).join(' · ')}`,
  );
}

export function attentionView({ items, more, meanwhile }: AttentionAnswer): string {
  const happened = meanwhile?.map(
    ({ what, count, latest }) =>
      `${HAPPENED[what]} (${count}): ${latest.map((each) => quoted(each, 40)).join(', ')}${count > latest.length ? ', …' : ''}`,
  );
  return paragraphs(
    lines(items.map(itemView)) || 'Nothing needs you.',
    more.length > 0 &&
      `And ${more.map(({ kind, count }) => `${count} more ${kind}`).join(', ')}: add --limit.`,
    happened && (section('Meanwhile', happened) || 'Nothing has happened meanwhile.'),
  );
}
