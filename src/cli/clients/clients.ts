import { claude } from './claude.js';
import { codex } from './codex.js';
import { cursor } from './cursor.js';
import { gemini } from './gemini.js';
import { vscode } from './vscode.js';

/** By the name that `init` and `hook` take. */
export const CLIENTS = { claude, codex, gemini, cursor, vscode };

export type ClientName = keyof typeof CLIENTS;

export const CLIENT_NAMES = Object.keys(CLIENTS) as ClientName[];

export const NAMES_WITH_HOOKS = CLIENT_NAMES.filter((name) => CLIENTS[name].adapter);
