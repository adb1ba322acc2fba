import type { VNode } from 'preact';
import { token } from '../data/api.js';
import { Panel } from '../parts/panel.js';

const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** The commands hold the page's own address and nothing that a link could have supplied. */
export function GettingStarted(): VNode {
  const { origin } = location;
  const withCli = [
    `export AGENT_MAIL_URL=${shellWord(origin)}`,
    token.value && 'agent-mail login',
    'agent-mail init',
    'agent-mail start --as backend',
  ];
  const withCurl = [
    `curl ${shellWord(`${origin}/api/session/start`)}`,
    token.value && '-H "Authorization: Bearer $AGENT_MAIL_TOKEN"',
    `-d '{"project_path": "/path/to/repo", "agent_name": "backend"}'`,
  ];
  return (
    <Panel title="Start a project">
      <div class="form">
        <p>
          A project begins when its first agent starts a session. In your repository, wire up your
          coding agents and start one:
        </p>
        <pre tabIndex={0}>{withCli.filter(Boolean).join('\n')}</pre>
        <p>Or with one request:</p>
        <pre tabIndex={0}>{withCurl.filter(Boolean).join(' \\\n  ')}</pre>
        <p class="muted">
          This page updates by itself. The <a href="docs/">API reference</a> lists every route.
        </p>
      </div>
    </Panel>
  );
}
