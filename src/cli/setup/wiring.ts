import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { checkoutWithRoot, type Checkout } from '../checkout/checkout.js';
import { CLIENT_NAMES, CLIENTS, type ClientName } from '../clients/clients.js';
import type { Part, PartMakers } from '../clients/part.js';
import { realPath } from '../system/disk.js';
import { hooks } from './hooks-part.js';
import { allowList, approval, jsonEntry, manifest } from './json-parts.js';
import { findOnPath } from './launcher.js';
import { opencodePlugin, policy, skill } from './own-files.js';
import type { Placed } from './plan.js';
import { TextFile } from './text-file.js';
import { tomlDefault, tomlEntry, tomlSwitch } from './toml-parts.js';

export type ClientPart = Placed & { client: ClientName };

const MAKERS = {
  jsonEntry,
  tomlEntry,
  tomlSwitch,
  tomlDefault,
  allowList,
  approval,
  policy,
  manifest,
  opencodePlugin,
  skill,
};

const makersFor = (client: ClientName): PartMakers => ({
  ...MAKERS,
  hooks: (file, format) => hooks(client, file, format),
});

export const hasPart = (part: Placed): boolean =>
  part.isIn(part.path, new TextFile(part.path).text);

/** Each client's hooks are its own, in whichever file. Other parts in one file are one. */
export const isSamePart = (a: ClientPart, b: ClientPart): boolean =>
  a.title === b.title &&
  realPath(a.path) === realPath(b.path) &&
  (a.title !== 'hooks' || a.client === b.client);

/** Every client's parts, in one checkout or for the user. */
export class Wiring {
  private readonly parts: ClientPart[];

  private constructor(partsOf: (client: ClientName) => Part[], pathOf: (part: Part) => string) {
    const parts = CLIENT_NAMES.flatMap((client) =>
      partsOf(client).map((part) => ({ ...part, client, path: pathOf(part) })),
    );
    this.parts = parts.map((part) => ({
      ...part,
      isShared: parts.some((other) => other.client !== part.client && isSamePart(part, other)),
    }));
  }

  static of({ root, mainRoot }: Checkout): Wiring {
    const localRoot = checkoutWithRoot(mainRoot) ? mainRoot : root;
    return new Wiring(
      (client) => CLIENTS[client].parts(makersFor(client)),
      ({ file, isLocal }) => resolve(isLocal ? localRoot : root, file),
    );
  }

  static ofUser(): Wiring {
    return new Wiring(
      (client) => CLIENTS[client].userParts(makersFor(client)),
      ({ file }) => resolve(file),
    );
  }

  partsOf(clients: readonly ClientName[]): ClientPart[] {
    return clients.flatMap((name) => this.parts.filter(({ client }) => client === name));
  }

  /** The clients whose files name us. These need not parse: they may be none of our business. */
  wiredClients(): ClientName[] {
    const naming = this.parts.filter(({ title, path, client }) => {
      const sign = {
        hooks: new RegExp(` hook ${client}[";]| hook ${client} --`),
        'MCP entry': /["'.]agent-mail["'\]]/,
        plugin: /agent-mail/,
      }[title as string];
      return sign?.test(new TextFile(path).text ?? '');
    });
    const certain = naming
      .filter(({ title, isShared }) => title === 'hooks' || !isShared)
      .map(({ client }) => client);
    // A file that several share is the first one's, unless another has more to show.
    const owners = naming.map((part) => {
      const sharers = naming.filter((other) => isSamePart(part, other)).map(({ client }) => client);
      return sharers.find((client) => certain.includes(client)) ?? sharers[0];
    });
    return CLIENT_NAMES.filter((name) => owners.includes(name));
  }
}

/** The clients that this folder, a checkout or a home, or this machine seems to use. */
export const clientsInUse = (folder: string): ClientName[] =>
  CLIENT_NAMES.filter((name) => existsSync(join(folder, `.${name}`)) || findOnPath(name));
