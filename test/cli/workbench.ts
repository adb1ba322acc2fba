import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { findProgram } from '../support/programs.js';
import { launch, run, tempFolder } from '../support/processes.js';
import { BIN } from '../support/service.js';

export function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

export const read = (folder, name) => readFileSync(join(folder, name), 'utf8');

/** Every file's bytes, by name. Of .git it takes only the hooks. */
export function snapshot(folder) {
  const names = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((name) => !name.startsWith('.git/') || name.startsWith('.git/hooks/'));
  return Object.fromEntries(
    names.map((name) => [name, readFileSync(join(folder, name), 'latin1')]),
  );
}

/** A user's machine: an empty home, and git and agent-mail on PATH. It inherits no variable. */
export class Workbench {
  /** Whether sessions run their hooks by the lines that `init` wrote, and so get watchers too. */
  hooksAsProcesses = false;

  constructor(url, variables = {}) {
    this.home = tempFolder();
    this.bin = tempFolder();
    const tools = tempFolder();
    symlinkSync(BIN, join(this.bin, 'agent-mail'));
    symlinkSync(process.execPath, join(tools, 'node'));
    for (const name of ['git', 'sh']) symlinkSync(findProgram(name), join(tools, name));
    this.pathWithoutAgentMail = tools;
    write(this.home, {
      '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
    });
    this.env = {
      HOME: this.home,
      PATH: `${this.bin}:${tools}`,
      GIT_CONFIG_NOSYSTEM: '1',
      AGENT_MAIL_URL: url,
      // A busy machine must not look like a service that is down.
      AGENT_MAIL_HOOK_TIMEOUT_MS: '30000',
      ...variables,
    };
  }

  git(cwd, ...args) {
    return execFileSync('git', args, { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** A repository with these files committed, and no remote. */
  repository(files = { 'README.md': 'Hello\n' }, name = 'my 项目') {
    const root = join(tempFolder(), name);
    write(root, files);
    this.git(root, 'init');
    this.git(root, 'add', '.');
    this.git(root, 'commit', '-m', 'Begin');
    return root;
  }

  options(cwd, { env, input } = {}) {
    return { cwd, input, env: { ...this.env, ...env } };
  }

  /** Runs agent-mail. `words` is a list, or text to split at spaces. */
  cli(cwd, words, options) {
    return run(process.execPath, [BIN, ...wordsOf(words)], this.options(cwd, options));
  }

  launch(cwd, words, options) {
    return launch(process.execPath, [BIN, ...wordsOf(words)], this.options(cwd, options));
  }

  /** What a command that must succeed prints. */
  async ok(cwd, words, options) {
    const { code, stdout, stderr } = await this.cli(cwd, words, options);
    if (code !== 0) throw new Error(`agent-mail ${words} exited ${code}:\n${stdout}${stderr}`);
    return stdout;
  }

  async json(cwd, words, options) {
    return JSON.parse(await this.ok(cwd, [...wordsOf(words), '--json'], options));
  }

  shell(cwd, line, options) {
    return run('sh', ['-c', line], this.options(cwd, options));
  }

  /** Changes a file and commits it. After a refusal the change is undone. */
  async commit(cwd, file, env) {
    write(cwd, { [file]: randomUUID() });
    this.git(cwd, 'add', '--', file);
    const outcome = await this.shell(cwd, 'git commit --quiet -m Change', { env });
    if (outcome.code !== 0) this.git(cwd, 'reset', '--hard');
    return outcome;
  }
}

const wordsOf = (words) => (Array.isArray(words) ? words : words.split(' '));
