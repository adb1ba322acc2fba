import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, run, sleep, tempFolder } from '../support/processes.js';

/** What each client shows when it is ready for a prompt. */
const READY = {
  claude: /accept edits on/,
  codex: /Ask Codex/,
  gemini: /Type your message/,
  copilot: /\? help/,
  opencode: /ctrl\+p/,
};

/** A client on its own screen, in a tmux server that is this terminal's alone. */
export class Terminal {
  socket = join(tempFolder(), 'tmux');

  constructor(stage, env) {
    Object.assign(this, { stage, options: stage.bench.options(stage.root, { env }) });
    this.tmux('new-session', '-d', '-x', '200', '-y', '60', stage.client, ...stage.driver.flags);
  }

  tmux(...words) {
    return execFileSync('tmux', ['-S', this.socket, ...words], {
      ...this.options,
      encoding: 'utf8',
    });
  }

  get screen() {
    return this.tmux('capture-pane', '-p', '-J', '-S', '-200');
  }

  async until(check) {
    await eventually(check, 90_000).catch((error) => {
      throw new Error(`${error.message}\n${this.screen}`);
    });
  }

  async ready() {
    await this.until(() => READY[this.stage.client].test(this.screen));
    await sleep(3000);
    return this;
  }

  /** Codex asks at its first start, a while after it has shown its prompt. */
  async trustHooks() {
    await this.until(() => this.screen.includes('Hooks need review'));
    await sleep(1000);
    await this.press('Down', 'Enter');
  }

  async press(...keys) {
    for (const key of keys) {
      this.tmux('send-keys', key);
      await sleep(700);
    }
  }

  async type(line) {
    this.tmux('send-keys', '-l', line);
    await sleep(700);
    await this.press('Enter');
  }

  /** Gives a prompt, and waits until the model has taken these steps and stopped. */
  async ask(...steps) {
    const conversation = this.stage.model.conversation(steps, {
      text: `Finished ${this.stage.model.conversations.length}.`,
    });
    const last = conversation.steps.at(-1).text;
    await this.type(conversation.prompt);
    await this.until(() => this.screen.includes(last));
    await sleep(2000);
    return conversation;
  }

  async close() {
    if (this.isClosed) return;
    this.isClosed = true;
    this.tmux('kill-server');
    if (this.stage.client !== 'codex') return;
    // Codex's daemon outlives its terminals, and the daemon's updater outlives that.
    await run('codex', ['app-server', 'daemon', 'stop'], this.options);
    const updater = join(this.stage.bench.home, '.codex/app-server-daemon/daemon-updater.pid');
    if (existsSync(updater)) process.kill(JSON.parse(readFileSync(updater, 'utf8')).pid);
    rmSync(updater, { force: true });
  }
}

/** Gives a function that opens a terminal for one test. */
export function terminals() {
  const opened = [];
  afterEach(async () => {
    for (const terminal of opened.splice(0)) await terminal.close();
  });
  return async (stage, env) => {
    const isFirst = !opened.some((each) => each.stage === stage);
    const terminal = new Terminal(stage, env);
    opened.push(terminal);
    if (isFirst && stage.client === 'codex') await terminal.trustHooks();
    return terminal.ready();
  };
}
