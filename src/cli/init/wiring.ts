import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENT_NAMES, CLIENTS, type ClientName } from '../clients/clients.js';
import { hooks, jsonEntry } from './json-parts.js';
import { isOnPath } from './launcher.js';
import type { Part } from './part.js';
import { skill } from './skill.js';
import { TextFile } from './text-file.js';
import { tomlEntry } from './toml-entry.js';

const NAMES_US = new RegExp(`["'.]agent-mail["'\\]]| hook (${CLIENT_NAMES.join('|')})"`);

export const isSamePart = (a: Part, b: Part): boolean => a.title === b.title && a.file === b.file;

/** A part that several of the clients share is listed once. */
export function partsOf(clients: readonly ClientName[]): Part[] {
  const parts = clients.flatMap((name) =>
    CLIENTS[name].parts({
      jsonEntry,
      tomlEntry,
      skill,
      hooks: (file, format) => hooks(name, file, format),
    }),
  );
  return parts.filter((part) => part === parts.find((other) => isSamePart(part, other)));
}

export function hasPart(root: string, part: Part): boolean {
  const path = join(root, part.file);
  return part.isIn(path, new TextFile(path).text);
}

/** The clients whose own files name us. They need not parse: they may be none of our business. */
export const wiredClients = (root: string): ClientName[] =>
  CLIENT_NAMES.filter((name) =>
    partsOf([name]).some(
      ({ title, file }) =>
        title !== 'skill' && NAMES_US.test(new TextFile(join(root, file)).text ?? ''),
    ),
  );

/** The clients that this checkout or this machine seems to use. */
export const clientsInUse = (root: string): ClientName[] =>
  CLIENT_NAMES.filter((name) => existsSync(join(root, `.${name}`)) || isOnPath(name));
