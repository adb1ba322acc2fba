// Respells PowerShell's plain commands as Bash. It knows quotes and where a command ends, and no grammar.

const QUOTED = /@'\r?\n[^]*?(?:\n'@|$)|@"\r?\n[^]*?(?:\n"@|$)|'(?:[^']|'')*'|"(?:`[^]|[^"`]|"")*"/;
const SKIPPED = /<#[^]*?(?:#>|$)|#.*|`\r?\n|[\d*]?>&\d/;
const TOKENS = new RegExp(
  `(${SKIPPED.source})|([\\d*]?>>?)|([$@]?\\(|[;|&\\n{})])|(?:${QUOTED.source}|\`.|[^\\s;|&(){}>])+`,
  'g',
);

const UNKNOWN_WORD = '"$unknown"';
const AGENT = /\$env:AGENT_MAIL_AGENT\s*=\s*/gi;
const CHANGES_FOLDER = /^(set-location|push-location|chdir|sl|cd)$/i;

function wordOf(typed: string): string {
  if (/[$`]/.test(typed.replace(/^@?'[^]*'@?$/, ''))) return UNKNOWN_WORD;
  const text = typed
    .replace(new RegExp(QUOTED, 'g'), (quoted) => quoted.slice(1, -1).replaceAll("''", "'"))
    .replaceAll('\\', '/');
  return /^[\w./*?~=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function commandOf([name = '', ...args]: string[]): string {
  if (name === UNKNOWN_WORD && args[0] === '=') return commandOf(args.slice(1));
  if (CHANGES_FOLDER.test(name))
    return ['cd', ...args.filter((word) => !/^-(literal)?path$/i.test(word))].join(' ');
  if (/^pop-location$/i.test(name)) return 'popd';
  // In quotes, a word such as `if` is no keyword of Bash's.
  return [/^[a-z]+$/i.test(name) ? `'${name.toLowerCase()}'` : name, ...args].join(' ');
}

export function asBash(script: string): string {
  const commands: string[][] = [[]];
  const text = script.replace(AGENT, 'export AGENT_MAIL_AGENT=');
  for (const [token, skipped, redirection, end] of text.matchAll(TOKENS)) {
    const words = commands.at(-1)!;
    if (redirection) words.push(redirection.replace('*', ''));
    else if (!skipped && !end) words.push(wordOf(token));
    // What stands in brackets is a command of its own, and gives this one an argument.
    if (end?.endsWith('(') && words.length > 0) words.push(UNKNOWN_WORD);
    if (end) commands.push([]);
  }
  return commands.map(commandOf).join('\n');
}
