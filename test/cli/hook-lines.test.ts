import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, run } from '../support/processes.js';
import { findProgram } from '../support/programs.js';
import { sharedService } from '../support/service.js';
import { describeWith } from '../support/suites.js';
import { TOOLS } from './coding-tools.js';
import { addPowerShell, addProgram, asWindows } from './other-machines.js';
import { heldBy, Scene } from './scene.js';
import { read, write } from './workbench.js';

const service = sharedService();

const handlersIn = ({ root }, file) =>
  Object.values(JSON.parse(read(root, file)).hooks)
    .flat()
    .flatMap((entry) => entry.hooks ?? entry);
const findings = async ({ bench, root }) =>
  Object.fromEntries(
    JSON.parse((await bench.cli(root, 'doctor --json')).stdout).findings.map((each) => [
      each.check,
      `${each.status}: ${each.detail}`,
    ]),
  );

function replaceIn({ root }, file, pattern, text) {
  write(root, { [file]: read(root, file).replace(pattern, () => text) });
}

describe('Cursor, which appends the event to the line', () => {
  function asCursor(scene, file) {
    const { common, edit } = TOOLS.cursor;
    const { root } = scene;
    const event = {
      ...common('1', root),
      hook_event_name: 'preToolUse',
      ...edit(root, 'src/held.ts'),
    };
    const { command } = handlersIn(scene, file).findLast((each) => / hook /.test(each.command));
    const line = `${command} <<'CURSOR_HOOK_EOF'\n${JSON.stringify(event)}\nCURSOR_HOOK_EOF`;
    return scene.shell(line, { CURSOR_PROJECT_DIR: root });
  }

  it("is denied by its own hooks, while Claude Code's keep quiet", async () => {
    const scene = await Scene.wired(service, 'claude cursor');
    expect((await asCursor(scene, TOOLS.cursor.file)).stdout).toEqual(
      heldBy('peer', 'src/held.ts'),
    );
    expect(await asCursor(scene, TOOLS.claude.file)).toMatchObject({ stdout: '', stderr: '' });
  });

  it("is told that Claude Code's hooks alone do not protect it", async () => {
    const { stdout } = await asCursor(await Scene.wired(service, 'claude'), TOOLS.claude.file);
    expect(JSON.parse(stdout).additional_context).toMatch(/not checked.*init cursor/);
  });

  it('is told of a line that swallows the event, as doctor is, and init mends it', async () => {
    const scene = await Scene.wired(service, 'cursor');
    replaceIn(scene, TOOLS.cursor.file, /hook cursor/g, 'hook cursor; exit 0');
    expect((await asCursor(scene, TOOLS.cursor.file)).stdout).toContain('init cursor');
    expect((await findings(scene)).cursor).toMatch(/^problem: .*does not answer.*init/);
    await scene.cli('init');
    expect((await findings(scene)).cursor).toMatch(/^ok/);
  });
});

describeWith(['pwsh'], "Claude Code's lines", () => {
  let scene;
  beforeAll(async () => {
    scene = await Scene.wired(service, 'claude');
    addPowerShell(scene, 'pwsh');
  });
  const lineWith = (part) =>
    handlersIn(scene, TOOLS.claude.file).find(({ command }) => command.includes(part)).command;

  /** With a program that prints `ran` and exits with this code in place of ours, or with none. */
  function outcomeIn(shell, line, code) {
    const standIn = code === undefined ? 'missing' : `sh -c "echo ran; exit ${code}"`;
    const words = [...(shell === 'pwsh' ? ['-NoProfile'] : []), '-c'];
    const script = line.replace(/^agent-mail \w+ claude/, () => standIn);
    return run(
      shell === 'bash' ? findProgram(shell) : shell,
      [...words, script],
      scene.bench.options(scene.root),
    );
  }

  it.each(['sh', 'bash', 'pwsh'])('exit 2 in %s only to wake', async (shell) => {
    const outcomes = [75, 0, 2, 74, undefined].map((code) =>
      outcomeIn(shell, lineWith('wake'), code),
    );
    expect((await Promise.all(outcomes)).map(({ code }) => code)).toEqual([2, 0, 0, 0, 0]);
  });

  it.each(['sh', 'bash', 'pwsh'])(
    'say in %s that the command is missing, and only then',
    async (shell) => {
      const line = lineWith('SessionStart');
      expect(await outcomeIn(shell, line, 0)).toEqual({ code: 0, stdout: 'ran\n', stderr: '' });
      expect(await outcomeIn(shell, line)).toMatchObject(
        shell === 'pwsh'
          ? { code: 1, stderr: expect.stringContaining('missing') }
          : { code: 0, stdout: expect.stringContaining('could not be run') },
      );
    },
  );
});

describeWith(['pwsh'], 'on Windows', () => {
  it('doctor finds every line of every client working in PowerShell, and none needs its version 7', async () => {
    const scene = await Scene.wired(service);
    asWindows(scene);
    const found = await findings(scene);
    for (const [client, { file }] of Object.entries(TOOLS)) {
      expect([client, found[client]]).toEqual([client, expect.stringMatching(/^ok/)]);
      for (const { command, commandWindows = command } of handlersIn(scene, file))
        expect(commandWindows).not.toMatch(/\|\||&&/);
    }
  });

  it('doctor finds a waking line that only sh understands, and a script that the policy blocks', async () => {
    const scene = await Scene.wired(service, 'claude');
    asWindows(scene);
    replaceIn(scene, TOOLS.claude.file, /; exit \$\(\(2[^"]*/g, '; test $? != 75 || exit 2');
    expect((await findings(scene)).claude).toMatch(/^problem: .*mail cannot wake it/);
    const refusal = 'echo "agent-mail.ps1 cannot be loaded. PSSecurityException" >&2';
    scene.bench.env.CLAUDE_CODE_GIT_BASH_PATH = join(scene.bench.bin, 'blocked');
    addProgram(scene, 'blocked', refusal);
    expect((await findings(scene)).claude).toContain('Delete it, and agent-mail.cmd');
  });

  it('Codex is woken through the script that npm installs', async () => {
    const scene = await Scene.wired(service, 'codex');
    asWindows(scene);
    const { home } = scene.bench;
    addProgram(
      scene,
      'codex.cmd',
      `echo "$@" >${home}/draft && ${findProgram('mv')} ${home}/draft ${home}/woken`,
    );
    const session = await scene.started('codex');
    await scene.project.send('peer', [session.name], { importance: 'urgent' });
    await eventually(() => existsSync(join(home, 'woken')));
    expect(read(home, 'woken')).toContain(`queue --thread ${session.id} --message agent-mail: `);
    await session.fire('end');
  });
});
