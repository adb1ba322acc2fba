import { eventually, sleep } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { describeWith } from '../support/suites.js';
import { write } from '../cli/workbench.js';
import { Stage } from './stage.js';
import { terminals } from './terminal.js';

/** It runs until the test ends it, so no hook can tell that it was allowed. */
const COMMAND = 'sh secret-job.sh';

/** For each client: how to make it ask before that command, and what its dialog says. */
const ASKING = {
  claude: { flags: ['--permission-mode', 'acceptEdits'], dialog: /Do you want to proceed/ },
  codex: {
    flags: ['--sandbox', 'read-only', '--ask-for-approval', 'on-request'],
    step: {
      tool: 'exec',
      input: `text(await tools.exec_command(${JSON.stringify({ cmd: COMMAND, sandbox_permissions: 'require_escalated', justification: 'Needed', yield_time_ms: 30_000 })}))`,
    },
    dialog: /Would you like to run/,
  },
  gemini: { files: { '.gemini/policies/tests.toml': '' }, dialog: /Allow execution/ },
  copilot: { flags: [], dialog: /Do you want to run/ },
  opencode: {
    env: { OPENCODE_PERMISSION: '{"bash": "ask"}' },
    dialog: /Permission required/,
  },
};

describeWith(['tmux'], 'a permission dialog', () => {
  const service = sharedService();
  const open = terminals();

  it.each(Object.keys(ASKING))(
    'of %s is shown until it is answered',
    async (client) => {
      const { flags, files = {}, env, step, dialog } = ASKING[client];
      const stage = await Stage.of(client, service);
      const { project } = stage;
      stage.driver = { ...stage.driver, flags: flags ?? stage.driver.flags };
      write(stage.bench.home, files);
      write(stage.root, { 'secret-job.sh': 'until [ -e over ]; do sleep 0.2; done\n' });
      await stage.init(client);
      const terminal = await open(stage, env);
      const dialogs = async () =>
        (await project.get('attention')).items.filter(({ kind }) => kind === 'needs_person');
      const conversation = stage.model.conversation([step ?? stage.driver.shell(COMMAND)], {
        text: 'All over.',
      });

      try {
        await terminal.type(conversation.prompt);
        await terminal.until(() => dialog.test(terminal.screen));
        await terminal.until(async () => (await dialogs()).length > 0);
        await sleep(5000);
        expect(await dialogs()).toMatchObject([
          { agent_name: conversation.name, checkout: stage.root },
        ]);
        expect(JSON.stringify([await dialogs(), await project.events()])).not.toContain('secret');

        terminal.tmux('send-keys', 'Enter');
        await terminal.until(async () => (await dialogs()).length === 0);
      } finally {
        write(stage.root, { over: '' });
      }
      await terminal.until(() => terminal.screen.includes('All over.'));
      await eventually(async () => /at_prompt|wakeable/.test((await stage.agents())[0].activity));
    },
    240_000,
  );
});
