import { IN_WORKSPACE, SHARED_SKILLS, type Client } from './client.js';

export const vscode: Client = {
  program: 'vscode',
  parts: (make) => [
    make.jsonEntry('.vscode/mcp.json', 'servers', IN_WORKSPACE),
    make.skill(SHARED_SKILLS),
  ],
  setupNote: 'VS Code: start the agent-mail server from .vscode/mcp.json.',
  variables: {},
};
