import fc from 'fast-check';
import { shellEffects } from '../../src/cli/shell/shell-effects.js';
import { FUZZ_RUNS, madeOf } from '../support/fuzzing.js';
import { sharedService } from '../support/service.js';
import { TOOLS } from './coding-tools.js';
import { heldBy, Scene } from './scene.js';

let scene;
beforeAll(async () => (scene = await Scene.wired(sharedService())));

const ODD_TEXTS = [
  ...['', ' ', '.', '/', '..', '../..', '~', 'C:\\x', '\0', 'a\0b', '\ud800', '\n', '\x1b[2J'],
  ...['__proto__', 'constructor', '{', '[]', 'null', '*', '{a,b}', '!a', 'resource:x', '文'],
  ...['x'.repeat(300), 'x/'.repeat(3000), 'src/free.ts/x', '*** Add File: \n'],
];
const odd = fc.oneof(
  { arbitrary: fc.constantFrom(...ODD_TEXTS), weight: 3 },
  fc.constantFrom(null, 0, true, [], [null], {}, [[]], { toString: 1 }),
);

const OWN_PREFIXES = { gemini: 'mcp_agent-mail_', copilot: 'agent-mail-', cursor: 'MCP:' };

/** A usual event, in which one member or one field of the tool's input is odd. */
function oddEvents(client) {
  const { events, edit, shell } = TOOLS[client];
  const [start, beforeTool, afterTool] = events;
  const own = `${OWN_PREFIXES[client] ?? 'mcp__agent-mail__'}start_session`;
  const tools = [
    edit(scene.root, 'src/free.ts'),
    { ...shell('rm x'), tool_input: { command: 'git add . && rm x', workdir: '.' } },
    { tool_name: own, tool_input: { agent_name: 'other' } },
  ];
  const member = (...names) =>
    fc.tuple(fc.constantFrom(...names), odd).map((pair) => Object.fromEntries([pair]));
  const withTool = (hook_event_name) => (tool) =>
    fc
      .oneof(
        member(...Object.keys(tool.tool_input)).map((field) => ({
          tool_input: { ...tool.tool_input, ...field },
        })),
        member('tool_input', 'tool_response', 'agent_id', 'cwd'),
      )
      .map((more) => ({ hook_event_name, ...tool, ...more }));
  return fc.oneof(
    ...tools.map(withTool(beforeTool)),
    ...tools.map(withTool(afterTool)),
    member('model', 'source', 'cwd').map((more) => ({ hook_event_name: start, ...more })),
    fc
      .tuple(fc.constantFrom(...events), member('prompt', 'reason', 'agent_id'))
      .map(([hook_event_name, more]) => ({ hook_event_name, ...more })),
  );
}

describe.each(Object.keys(TOOLS).map((client, at) => [client, at]))(
  'whatever %s puts in its events',
  (client, at) => {
    it('the hook answers, nothing lapses, and a held file stays protected', async () => {
      const session = await scene.started(client);
      const faults = [];
      for (const fields of fc.sample(oddEvents(client), { numRuns: FUZZ_RUNS, seed: 3847 + at })) {
        const input = JSON.stringify({ ...session.tool.common(session.id, scene.root), ...fields });
        const { code, stdout, stderr } = await scene.bench.cli(scene.root, `hook ${client}`, {
          input,
        });
        for (const line of stdout.split('\n').filter(Boolean)) JSON.parse(line);
        if (code !== 0 || stderr || /not checked/.test(stdout))
          faults.push([input.replace(/(x\/?){50,}/g, '…'), stderr.slice(0, 200)]);
        // A lapse is told only once.
        if (stderr) await session.afterTool();
      }
      expect(faults).toEqual([]);
      expect(JSON.stringify(await session.edit('src/held.ts'))).toEqual(
        heldBy('peer', 'src/held.ts'),
      );
      await session.fire('end').catch(() => {});
    });
  },
);

it.each(['a\0b', '\ud800'])('denies a patch of a held file beside one named %j', async (name) => {
  const command = `*** Add File: ${name}\n*** Update File: src/held.ts\n`;
  const session = await scene.started('codex');
  expect(
    await session.objection('', { tool_name: 'apply_patch', tool_input: { command } }),
  ).toEqual(heldBy('peer', 'src/held.ts'));
});

it('reads any shell command, and gives only absolute paths', () => {
  const words = [
    ...['git ', 'commit ', 'add ', 'checkout ', 'restore ', 'stash ', 'cherry-pick ', 'reset '],
    ...['rm ', 'mv ', 'cp ', 'sed -i ', 'tee ', 'cd ', 'sh -c ', 'env ', 'timeout ', 'dd of='],
    ...['-r ', '-f ', '-C ', '-t ', '-- ', '--hard ', '-a ', '--source=', 'HEAD ', '. ', '/ '],
    ...['src ', 'src/held.ts ', 'src/* ', 'src/held.ts/x ', '{a,b} ', '~ ', '$x ', "'' ", 'a=b '],
    ...['; ', '&& ', '| ', '> ', '<<E\n', '\nE\n', '(', ')', '$(', '`', '"', "'", '\\', "$'\\0' "],
  ];
  const project = { name: 'project', root: scene.root };
  const property = fc.property(madeOf(words, 8), fc.boolean(), (command, isPowerShell) => {
    for (const { path } of shellEffects({ command, isPowerShell }, scene.root, project))
      expect(path).toMatch(/^\/[^\0]*$/);
  });
  fc.assert(property, { numRuns: FUZZ_RUNS * 100 });
});
