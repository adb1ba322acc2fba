import { homedir } from 'node:os';
import { basename, isAbsolute, resolve } from 'node:path';
import { forEachChild, parse } from 'unbash';
import type { Command, Redirection, SyntaxNode, Word, WordPart } from 'unbash';
import { onThisDisk } from '../system/disk.js';
import { asBash } from './powershell.js';

/** Stands for a word that only running the script would tell. */
export const UNKNOWN = '\0';

/** One command of a script, as far as its text tells. */
export interface Step {
  program: string;
  args: string[];
  /** Those of the arguments that the shell expands to files. */
  globs: string[];
  /** The files that its output goes to. */
  outputs: string[];
  /** The here-document that it reads. */
  input?: string;
  /** Undefined after a `cd` that cannot be followed. */
  cwd?: string;
  /** AGENT_MAIL_AGENT, if the script sets it. */
  agent?: string;
}

type Scope = Pick<Step, 'cwd' | 'agent'>;

const WRITING = ['>', '>>', '>|', '&>', '&>>'];
const WRAPPERS = ['command', 'builtin', 'exec', 'env', 'sudo', 'nohup', 'nice', 'timeout'];
const SHELLS = /^(ba|da|z)?sh$/;
const AGENT = 'AGENT_MAIL_AGENT=';

const isPlain = (part: WordPart): boolean =>
  part.type === 'DoubleQuoted'
    ? part.parts.every(isPlain)
    : ['Literal', 'SingleQuoted', 'AnsiCQuoted', 'Glob'].includes(part.type);

function textOf({ text, value, parts = [] }: Word): string {
  // An option stays one, whatever its value.
  if (!parts.every(isPlain)) return (/^(--[\w-]+=|-\w+)/.exec(text)?.[0] ?? '') + UNKNOWN;
  return /^~(\/|$)/.test(text) ? homedir() + value.slice(1) : value;
}

/** A word with one plain list in braces stands for several. */
function textsOf(word: Word): string[] {
  const [, before, list, after] =
    /^([\w./-]*)\{([\w./-]*(?:,[\w./-]*)+)\}([\w./-]*)$/.exec(word.text) ?? [];
  return list ? list.split(',').map((each) => before + each + after) : [textOf(word)];
}

/** The absolute path that an argument names, if that can be told. */
export function pathOf({ cwd }: Scope, text: string): string | undefined {
  const path = onThisDisk(text);
  if (text.includes(UNKNOWN) || text === '' || (cwd === undefined && !isAbsolute(path)))
    return undefined;
  return resolve(cwd ?? '', path);
}

const outputsOf = (redirects: readonly Redirection[]): string[] =>
  redirects.flatMap((each) =>
    each.type === 'Redirect' && each.target && WRITING.includes(each.operator)
      ? [textOf(each.target)]
      : [],
  );

function stepOf({ name, prefix, args, redirects }: Command, scope: Scope): Step {
  const given = [
    ...prefix.filter((each) => each.type === 'Assignment'),
    ...(name ? [name] : []),
    ...args,
  ];
  const words = given.flatMap((each) =>
    each.type === 'Word'
      ? textsOf(each)
      : `${each.name}=${each.value.type === 'Word' ? textOf(each.value) : UNKNOWN}`,
  );
  let { agent } = scope;
  while (
    words[0] !== undefined &&
    (WRAPPERS.includes(words[0]) || /^(\w+=|export$)/.test(words[0]))
  ) {
    const word = words.shift()!;
    if (word === 'timeout') words.shift();
    if (word.startsWith(AGENT)) agent = word.slice(AGENT.length);
  }
  const globs = args
    .filter((each) => each.type === 'Word')
    .filter(({ parts }) => parts?.some(({ type }) => type === 'Glob'));
  return {
    program: basename(words[0] ?? '').replace(/\.exe$/i, ''),
    args: words.slice(1),
    globs: globs.map(textOf),
    outputs: outputsOf(redirects),
    input: redirects.find((each) => each.type === 'HereDoc')?.body.text,
    cwd: scope.cwd,
    agent,
  };
}

/** The script that a step hands to another shell. */
function scriptIn({ program, args }: Step): string | undefined {
  if (SHELLS.test(program)) return /^-\w*c$/.test(args[0] ?? '') ? args[1] : undefined;
  const flag = args.findIndex((word) => /^-c(ommand)?$/i.test(word));
  const isPowerShell = /^(pwsh|powershell)$/i.test(program) && flag >= 0;
  return isPowerShell ? asBash(args.slice(flag + 1).join(' ')) : undefined;
}

/** The commands of a script, in order. One that does not parse has none. */
export function stepsOf(text: string, start: Scope): Step[] {
  const steps: Step[] = [];

  function run(step: Step, scope: Scope): void {
    const { program, args } = step;
    const inner = scriptIn(step);
    steps.push(step, ...(inner ? stepsOf(inner, step) : []));
    if (program === '') scope.agent = step.agent;
    if (!['cd', 'pushd', 'popd'].includes(program)) return;
    const folder = args.filter((word) => word !== '--');
    scope.cwd =
      folder.length === 1 && !/^[-+]/.test(folder[0]!) ? pathOf(scope, folder[0]!) : undefined;
  }

  function visit(node: SyntaxNode, scope: Scope): void {
    if (node.type === 'Function') return;
    if (node.type === 'Redirected')
      steps.push({
        ...scope,
        program: '',
        args: [],
        globs: [],
        outputs: outputsOf(node.redirects),
      });
    // A `cd` in one of these does not outlast it.
    const isApart = ['Subshell', 'Pipeline', 'CommandExpansion'].includes(node.type);
    const inner = isApart ? { ...scope } : scope;
    forEachChild(node, (child) => visit(child, inner));
    if (node.type === 'Command') run(stepOf(node, scope), scope);
  }

  const script = parse(text);
  if (!script.errors?.length) visit(script, { cwd: start.cwd, agent: start.agent });
  return steps;
}
