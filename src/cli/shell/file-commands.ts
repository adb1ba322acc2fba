import { patchedPaths } from '../clients/tool-input.js';
import {
  destinations,
  filesAt,
  readArguments,
  writes,
  type Effect,
  type GitAt,
} from './effects.js';
import type { Step } from './script.js';

/** What the common programs plainly do to files. Any other may do anything, and is allowed. */
export function fileEffects(step: Step, gitAt: GitAt): Effect[] {
  const { program, args, input = '' } = step;
  const files = (operands: string[], deep = false): string[] =>
    operands.flatMap((operand) => filesAt(step, operand, gitAt, deep));
  switch (program) {
    case 'rm':
    case 'unlink': {
      const given = readArguments(args);
      return writes(files(given.operands, given.has('r', 'R', 'recursive')));
    }
    case 'mv': {
      const given = readArguments(args, 't target-directory');
      const moved = given.has('t', 'target-directory')
        ? given.operands
        : given.operands.slice(0, -1);
      return writes([...files(moved, true), ...destinations(step, given, gitAt)]);
    }
    case 'cp':
    case 'ln':
    case 'install':
      return writes(
        destinations(step, readArguments(args, 't target-directory m o g'), gitAt),
        program === 'cp',
      );
    case 'tee':
    case 'truncate':
      return writes(files(readArguments(args, 's size r reference').operands), true);
    case 'dd':
      return writes(files(args.flatMap((word) => /^of=(.+)/.exec(word)?.[1] ?? [])), true);
    case 'sed':
    case 'perl': {
      if (!args.some((word) => /^(-[Eanprslw0]*i|--in-place)/.test(word))) return [];
      // An empty word is the suffix that sed on macOS needs after -i, whose own suffix is no option.
      const words = args.filter(Boolean).map((word) => word.replace(/^(-[Eanprslw0]*i)\W.*/, '$1'));
      const given = readArguments(words, 'e expression f file');
      const hasScript = given.has('e', 'expression', 'f', 'file');
      return writes(files(given.operands.slice(hasScript ? 0 : 1)), true);
    }
    case 'apply_patch':
      return writes(files(patchedPaths(args[0] ?? input)), true);
    default:
      return [];
  }
}
