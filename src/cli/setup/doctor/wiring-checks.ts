import { relative } from 'node:path';
import { entry, unique } from '../../../common/collections.js';
import type { Checkout } from '../../checkout/checkout.js';
import { mayJoin } from '../../checkout/joining.js';
import type { Project } from '../../checkout/project.js';
import type { ReadSetting } from '../../clients/client.js';
import { CLIENTS, type ClientName } from '../../clients/clients.js';
import { guardPlaces } from '../guard/guard-places.js';
import { JsonDocument } from '../json-document.js';
import { findLauncher, findOnPath, isOurProgram, shellLine } from '../launcher.js';
import type { Placed } from '../plan.js';
import { TextFile } from '../text-file.js';
import { tomlAt } from '../toml-parts.js';
import { hasPart, Wiring, type ClientPart } from '../wiring.js';
import { tryGuard, tryHook, tryServer, tryWake, type Fault } from './trials.js';

/** `off` is what was not set up, and need not be. */
export type Verdict = [status: 'ok' | 'off' | 'problem', detail: string];

const readSetting: ReadSetting = (file, ...keys) => {
  const { text } = new TextFile(file);
  return file.endsWith('.toml') ? tomlAt(file, keys, text) : new JsonDocument(file, text).get(keys);
};

const commandOf = (part: Placed): string | string[] | undefined =>
  part.commandIn?.(part.path, new TextFile(part.path).text ?? '');

export function judgeCommand(root: string): Verdict {
  const onPath = findOnPath('agent-mail');
  if (onPath && !isOurProgram(onPath))
    return [
      'problem',
      `${onPath} is another package's agent-mail. Remove it, or put ours before it on PATH.`,
    ];
  const { words, isPortable } = findLauncher(root);
  if (isPortable) return ['ok', `hooks run \`${shellLine(words)}\``];
  return ['problem', 'agent-mail is not on PATH. Install it globally, as the README says.'];
}

export function judgeGuard(root: string): Verdict {
  const places = guardPlaces(root);
  for (const { root: folder, running, trouble } of places) {
    const script = running && (commandOf(running) as string | undefined);
    const fault =
      trouble ?? (script ? tryGuard(script, folder) : 'No hook runs it. Run `agent-mail init`.');
    if (fault)
      return ['problem', folder === root ? fault : `In ${relative(root, folder)}: ${fault}`];
  }
  return ['ok', places[0]!.running!.path];
}

/** Tries what a client would load if it were started in one folder. */
export class ClientChecks {
  private readonly servers = new Map<string, Promise<Fault>>();
  private wirings?: Wiring[];

  constructor(
    private readonly checkout: Checkout,
    private readonly folder: string,
    private readonly project: Project,
  ) {}

  async judge(name: ClientName): Promise<Verdict> {
    const { checkout } = this;
    this.wirings ??= [Wiring.of(checkout), ...(mayJoin(this.project) ? [Wiring.ofUser()] : [])];
    const installs = this.wirings
      .filter((wiring) => wiring.wiredClients().includes(name))
      .map((wiring) => wiring.partsOf([name]));
    if (installs.length === 0) return ['off', `\`agent-mail init ${name}\` wires it up`];
    // A plugin without its manifest or its switch is not loaded.
    const present = installs
      .filter((parts) =>
        parts.every((part) => part.title !== 'setting' || part.isOptional || hasPart(part)),
      )
      .flat()
      .filter(hasPart);
    const loaded = present.filter(({ onlyAtRoot }) => !onlyAtRoot || this.folder === checkout.root);
    const lacking = (among: ClientPart[]): ClientPart[] =>
      installs[0]!.filter(
        ({ title, isLocal, isOptional }) =>
          !isOptional && !isLocal && !among.some((part) => part.title === title),
      );

    const lacks = lacking(present).map(({ title, file }) => `${title} in ${file}`);
    if (lacks.length > 0)
      return ['problem', `Lacks its ${lacks.join(' and ')}. Run \`agent-mail init ${name}\`.`];
    if (lacking(loaded).length > 0)
      return [
        'problem',
        `Started in this folder, it loads no hooks. Start it in ${checkout.root}, or run \`agent-mail init --user ${name}\`.`,
      ];
    for (const part of loaded) {
      const fault = await this.try(part);
      if (fault) return ['problem', fault];
    }
    const obstacle = CLIENTS[name].obstacle?.(checkout, readSetting);
    if (obstacle) return ['problem', obstacle];
    const titles = unique(
      loaded.map(({ title }) => title).filter((title) => title !== 'setting'),
    ).join(', ');
    return ['ok', titles];
  }

  private async try(part: ClientPart): Promise<Fault> {
    const [client, { folder, project }] = [CLIENTS[part.client], this];
    const command = commandOf(part);
    if (Array.isArray(command))
      return entry(this.servers, shellLine(command), () => tryServer(command, folder));
    const { hooks = command ? [command] : [], wakes = [] } =
      part.linesIn?.(part.path, new TextFile(part.path).text ?? '') ?? {};
    const trials = [
      ...hooks.map((line) => () => tryHook(client, line, folder, project.name)),
      ...wakes.map((line) => () => tryWake(client, line, folder)),
    ];
    return trials.reduce<Fault>((fault, trial) => fault ?? trial(), undefined);
  }
}
