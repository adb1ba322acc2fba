// What a hook does around showing the service's notices.
import { join } from 'node:path';
import type { Collision } from '../../changes/changes.answers.js';
import { groupBy, unique } from '../../common/collections.js';
import { ADVICE, partsOfNotice } from '../../protocol/advice.js';
import { LIMITS } from '../../protocol/limits.js';
import { SERVICE_NAME } from '../../protocol/service-name.js';
import { isNoticeShownWhole, type Mail } from '../../wording/briefing.js';
import { placeIn } from '../checkout/place.js';
import { below, ifPossible, realPath, statOf } from '../system/disk.js';
import { readUntrustedFile } from '../system/read-text.js';
import { type ProjectHook, reachesAgent } from './hook.js';
import { sectionAt } from './sections.rules.js';

const [MOST_SECTIONS, LARGEST_FILE] = [3, 1024 * 1024];

const isOfLines = ({ sender_name, body_md = '' }: Mail): boolean =>
  sender_name === SERVICE_NAME &&
  [ADVICE.conflict, ADVICE.stale].includes(partsOfNotice(body_md).advice);

function sectionsIn(root: string, { path, lines }: Collision): string[] {
  const file = realPath(join(root, path));
  const found = below(root, file) && statOf(file);
  const text =
    found &&
    found.isFile() &&
    found.size <= LARGEST_FILE &&
    ifPossible(() => readUntrustedFile(file));
  return text ? lines.flatMap(([first]) => sectionAt(path, text, first!) ?? []) : [];
}

/** Adds where the collisions lie. That is read from this checkout, so no function's name reaches the service. */
export async function addSections(
  { call, project }: ProjectHook,
  agent_name: string,
  mail: Mail[],
): Promise<void> {
  const [{ root }, notices] = [project, mail.filter(isOfLines)];
  if (!root || notices.length === 0) return;
  const { branch, ...here } = placeIn(project);
  const answer = await call('list_changes', { agent_name, ...here, limit: LIMITS.pageSize }).catch(
    () => undefined,
  );
  for (const notice of notices) {
    const own = answer?.collisions.filter(({ notice_id }) => notice_id === notice.id) ?? [];
    const files = [...groupBy(own, ({ path }) => path).values()].slice(0, MOST_SECTIONS);
    notice.sections = unique(files.flatMap(([first]) => sectionsIn(root, first!))).slice(
      0,
      MOST_SECTIONS,
    );
  }
}

/** A notice that the agent has been shown whole is read. One that cannot be marked is only left unread. */
export async function markShown(
  hook: ProjectHook,
  agent_name: string,
  mail: Mail[],
  text: string,
): Promise<void> {
  if (!reachesAgent(hook)) return;
  const message_ids = mail.filter((each) => isNoticeShownWhole(each, text)).map(({ id }) => id);
  if (message_ids.length > 0)
    await hook.call('mark_read', { agent_name, message_ids }).catch(() => {});
}
