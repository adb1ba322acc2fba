import { claude } from './claude.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import { cursor } from './cursor.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';
import { vscode } from './vscode.js';

/** By the name that `init` and `hook` take. */
export const CLIENTS = { claude, codex, gemini, cursor, vscode, copilot, opencode };

export type ClientName = keyof typeof CLIENTS;

export const CLIENT_NAMES = Object.keys(CLIENTS) as ClientName[];
