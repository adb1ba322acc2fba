import type { VNode } from 'preact';
import { token } from '../data/api.js';
import { Panel } from '../parts/panel.js';

const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** The commands hold the page's own address and nothing that a link could have supplied. */
export function GettingStarted(): VNode {
  const { origin } = location;
  const withCli = [
    'npm install --global "$(npm pack --silent | tail -1)"   # in the clone of agent-mail',
    `export AGENT_MAIL_URL=${shellWord(origin)}`,
    token.value && 'agent-mail login',
    'cd /your/repository',
    'agent-mail init',
  ];
  const withCurl = [
    `curl ${shellWord(`${origin}/api/session/start`)}`,
    token.value && '-H "Authorization: Bearer $AGENT_MAIL_TOKEN"',
    `-d '{"project_path": "/path/to/repo", "agent_name": "backend"}'`,
  ];
  return (
    <Panel title="Start a project">
      <div class="form">
        <p>A project begins when its first agent starts a session. One request does that:</p>
        <pre tabIndex={0}>{withCurl.filter(Boolean).join(' \\\n  ')}</pre>
        <p>To have your coding agents do it by themselves, install the command and wire them up:</p>
        <pre tabIndex={0}>{withCli.filter(Boolean).join('\n')}</pre>
        <p class="muted">
          This page updates by itself. The <a href="docs/">API reference</a> lists every route.
        </p>
      </div>
    </Panel>
  );
}
