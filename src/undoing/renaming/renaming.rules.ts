import { unique } from '../../common/collections.js';
import { commonSpelling, withoutWslShare } from '../../common/folder-spellings.js';
import { nearNames } from '../../common/near-names.js';
import { quote } from '../../common/text.js';
import type { ProjectTitle } from '../../projects/projects.entities.js';
import type { ProjectEvent } from '../../projects/projects.events.js';
import { didYouMean } from '../../protocol/next-step.js';
import { fieldProblem, invalidField } from '../../protocol/problem.js';
import { isRemote } from '../../protocol/project-name.js';
import type { RenameAnswer } from '../undoing.answers.js';
import type { RenameInput } from '../undoing.inputs.js';

export interface Names {
  title: ProjectTitle;
  /** All that the project answers to. */
  own: string[];
  /** The projects that the new name reaches now. */
  reached: ProjectTitle[];
}

export function rename(
  { title, own, reached }: Names,
  asked: Pick<RenameInput, 'name' | 'forget'>,
): { events: ProjectEvent[]; answer: RenameAnswer } {
  const asStored = (typed: string): string | undefined =>
    own.find((each) => commonSpelling(each) === commonSpelling(typed));
  const name = asStored(asked.name) ?? withoutWslShare(asked.name);
  const rival = reached.find(({ project_id }) => project_id !== title.project_id);
  if (rival && name !== title.name)
    throw fieldProblem(
      'project_mismatch',
      'name',
      `${quote(name)} already names another project${rival.name === name ? '' : `, ${quote(rival.name)}`}.`,
      'If that one is a stray, delete it first. Otherwise rename it, and have it forget this name.',
    );

  const forget = unique(
    (asked.forget ?? []).map((typed) => {
      const stored = asStored(typed);
      if (stored !== undefined && stored !== name) return stored;
      const isNewName = commonSpelling(typed) === commonSpelling(name);
      throw invalidField(
        'forget',
        `${quote(typed)} is ${isNewName ? 'the name to take' : 'no name or folder of this project'}.`,
        `${isNewName ? '' : didYouMean(nearNames(typed, own))}Nothing was changed.`,
      );
    }),
  );
  const data = { name, is_repo: title.has_repo || isRemote(name), from: title.name, forget };
  const isChange = name !== title.name || forget.length > 0;
  return {
    events: isChange ? [{ type: 'project.renamed', agent_name: null, data }] : [],
    answer: { name, other_names: own.filter((each) => each !== name && !forget.includes(each)) },
  };
}
