import { addContext, showMessage, textsAt } from '../hooks/adapter.js';
import { SHARED_SKILLS, type Client } from './client.js';

const SETTINGS = '.gemini/settings.json';

export const gemini: Client = {
  program: 'gemini-cli',
  adapter: {
    // PreCompress is left out: it comes before every turn, whether or not anything is compressed.
    events: {
      start: 'SessionStart',
      prompt: 'BeforeAgent',
      edit: 'BeforeTool',
      afterTool: 'AfterTool',
      stop: 'AfterAgent',
      end: 'SessionEnd',
    },
    editTools: ['write_file', 'replace'],
    editedPaths: (input) => textsAt(input, 'file_path'),
    answer(moment, text) {
      if (moment === 'edit' || moment === 'stop') return { decision: 'deny', reason: text };
      return addContext(this.events[moment], text);
    },
    notice: showMessage,
  },
  parts: (make) => [
    make.jsonEntry(SETTINGS, 'mcpServers'),
    make.hooks(SETTINGS, { timeoutUnitsPerSecond: 1000 }),
    make.skill(SHARED_SKILLS),
  ],
  setupNote: 'Gemini CLI: start a new session, and trust this folder.',
  variables: { marker: 'GEMINI_CLI' },
};
