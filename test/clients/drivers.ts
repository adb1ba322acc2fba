/**
 * How to run each real client against a scripted model: its variables and its user's files, with a
 * dummy key and without updates or telemetry; its flags; and the steps that call its tools.
 * The flags allow edits and the shell, and none of our tools.
 */

const json = JSON.stringify;

const claude = {
  program: 'claude-code',
  variables: (model) => ({
    ANTHROPIC_BASE_URL: model,
    ANTHROPIC_AUTH_TOKEN: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    ENABLE_TOOL_SEARCH: 'false',
  }),
  files: (_model, root) => ({
    '.claude.json': json({
      hasCompletedOnboarding: true,
      theme: 'dark',
      projects: { [root]: { hasTrustDialogAccepted: true, enabledMcpjsonServers: ['agent-mail'] } },
    }),
  }),
  flags: ['--permission-mode', 'acceptEdits', '--allowedTools=Bash'],
  headless: (prompt) => ['-p', prompt, '--output-format', 'stream-json', '--verbose'],
  tool: (tool, input) => ({ tool: `__${tool}`, input }),
  edit: (file_path) => [
    { tool: 'Read', input: { file_path } },
    { tool: 'Edit', input: { file_path, old_string: 'old', new_string: 'new' } },
  ],
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  delegate: (prompt) => ({
    tool: 'Agent',
    input: {
      prompt,
      description: 'Help',
      subagent_type: 'general-purpose',
      run_in_background: false,
    },
  }),
};

/** Codex's model has one tool, which calls the others from JavaScript. */
const script = (tool, input) => ({
  tool: 'exec',
  input: `text(await tools.${tool}(${json(input)}))`,
});

const codex = {
  program: 'codex',
  variables: () => ({ DUMMY_KEY: 'dummy' }),
  files: (model, root, path) => ({
    // Its shell is a login shell.
    '.profile': `export PATH=${path}\n`,
    '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
features = { daemon_updates = false, remote_plugin = false, apps = false }
analytics = { enabled = false }
feedback = { enabled = false }

[model_providers.scripted]
name = "scripted"
base_url = "${model}/v1"
env_key = "DUMMY_KEY"
wire_api = "responses"

[projects.${json(root)}]
trust_level = "trusted"
`,
  }),
  flags: ['--sandbox', 'danger-full-access'],
  headless: (prompt) => ['exec', '--dangerously-bypass-hook-trust', prompt],
  tool: (tool, input) => script(`mcp__agent_mail__${tool}`, input),
  edit: (path) =>
    script(
      'apply_patch',
      `*** Begin Patch\n*** Update File: ${path}\n@@\n-old\n+new\n*** End Patch\n`,
    ),
  shell: (cmd) => script('exec_command', { cmd, yield_time_ms: 30_000 }),
  delegate: (message) => [
    {
      tool: 'spawn_agent',
      input: { message, task_name: message.toLowerCase().replaceAll('-', '_'), fork_turns: 'none' },
    },
    { tool: 'wait_agent', input: { timeout_ms: 120_000 } },
  ],
};

const gemini = {
  program: 'gemini-cli',
  variables: (model) => ({ GOOGLE_GEMINI_BASE_URL: model, GEMINI_API_KEY: 'dummy' }),
  files: (_model, root) => ({
    '.gemini/trustedFolders.json': json({ [root]: 'TRUST_FOLDER' }),
    '.gemini/settings.json': json({
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      model: { name: 'gemini-2.5-pro' },
    }),
    '.gemini/policies/tests.toml':
      '[[rule]]\ntoolName = ["run_shell_command", "replace", "invoke_agent"]\ndecision = "allow"\npriority = 50\nallowRedirection = true\n',
  }),
  flags: [],
  headless: (prompt) => ['-p', prompt],
  tool: (tool, input) => ({ tool: `mcp_agent-mail_${tool}`, input }),
  edit: (file_path) => ({
    tool: 'replace',
    input: { file_path, instruction: 'Renew', old_string: 'old', new_string: 'new' },
  }),
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  delegate: (prompt) => ({ tool: 'invoke_agent', input: { agent_name: 'generalist', prompt } }),
  finishSubagent: { tool: 'complete_task', input: { result: { response: 'Done.' } } },
};

const copilot = {
  program: 'copilot-cli',
  variables: (model) => ({
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${model}/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy',
    COPILOT_MODEL: 'gpt-4.1',
  }),
  files: (_model, root) => ({ '.copilot/config.json': json({ trustedFolders: [root] }) }),
  flags: ['--allow-all-paths', '--allow-tool=shell', '--allow-tool=write'],
  headless: (prompt) => ['-p', prompt],
  tool: (tool, input) => ({ tool: `agent-mail-${tool}`, input }),
  edit: (path) => ({ tool: 'edit', input: { path, old_str: 'old', new_str: 'new' } }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run', initial_wait: 120 } }),
  delegate: (prompt) => ({
    tool: 'task',
    input: {
      prompt,
      name: 'helper',
      description: 'Help',
      agent_type: 'general-purpose',
      mode: 'sync',
    },
  }),
};

const opencode = {
  program: 'opencode',
  variables: (model) => ({
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    npm_config_offline: 'true',
    OPENCODE_CONFIG_CONTENT: json({
      model: 'scripted/model',
      share: 'disabled',
      experimental: { continue_loop_on_deny: true },
      provider: {
        scripted: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${model}/v1`, apiKey: 'dummy' },
          models: { model: {} },
        },
      },
    }),
  }),
  files: () => ({}),
  flags: [],
  headless: (prompt) => ['run', prompt],
  tool: (tool, input) => ({ tool: `agent-mail_${tool}`, input }),
  edit: (filePath) => [
    { tool: 'read', input: { filePath } },
    { tool: 'edit', input: { filePath, oldString: 'old', newString: 'new' } },
  ],
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run' } }),
  delegate: (prompt) => ({
    tool: 'task',
    input: { prompt, description: 'Help', subagent_type: 'general' },
  }),
};

export const DRIVERS = { claude, codex, gemini, copilot, opencode };
