import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from '../../common/text.js';
import { variable } from '../system/environment.js';
import { readSettingsFile } from '../system/read-text.js';
import { findCheckout } from './checkout.js';
import { PROJECT_FILE, projectFileOf, type Project } from './project.js';

export interface Settings {
  report_changes: boolean;
  target_branch?: string;
  ignore_changes: string[];
  reserve_on_edit: 'shared' | 'always' | 'never';
  wake: boolean;
}

interface Setting<Value> {
  byDefault: Value;
  /** Undefined for what it cannot take. */
  read(given: unknown): Value | undefined;
  expected: string;
  /** What a faulty value counts as, if not the default. */
  ifFaulty?: Value;
}

const wordOf = (given: unknown): string => String(given).trim().toLowerCase();

function isOn(given: unknown): boolean | undefined {
  if (/^(true|on|yes|1|always)$/.test(wordOf(given))) return true;
  return /^(false|off|no|0|never)$/.test(wordOf(given)) ? false : undefined;
}

const SWITCH = { byDefault: true, read: isOn, expected: 'true or false' };

function readList(given: unknown): string[] | undefined {
  const list: unknown[] = typeof given === 'string' ? given.split(',') : [given].flat();
  return list.every((each) => typeof each === 'string')
    ? list.map((each) => each.trim())
    : undefined;
}

export const SETTINGS: { [Name in keyof Required<Settings>]: Setting<Settings[Name]> } = {
  report_changes: SWITCH,
  target_branch: {
    byDefault: undefined,
    read: (given) => (typeof given === 'string' ? given.trim() : undefined),
    expected: "a branch's name",
  },
  ignore_changes: { byDefault: [], read: readList, expected: 'a list of patterns' },
  reserve_on_edit: {
    byDefault: 'shared',
    read(given) {
      if (wordOf(given) === 'shared') return 'shared';
      return isOn(given) === undefined ? undefined : isOn(given) ? 'always' : 'never';
    },
    expected: 'shared, always or never',
  },
  // In doubt, no money is spent.
  wake: { ...SWITCH, ifFaulty: false },
};

/** The members of the project's file. Undefined if it is no JSON. */
export function membersOfProjectFile({
  root,
}: Pick<Project, 'root'>): Record<string, unknown> | undefined {
  const checkout = root === undefined ? undefined : findCheckout(root);
  const file = checkout ? projectFileOf(checkout) : root && join(root, PROJECT_FILE);
  try {
    return file && existsSync(file) ? { ...(JSON.parse(readSettingsFile(file)) as object) } : {};
  } catch {
    return undefined;
  }
}

/** Each from its variable, which is one person's, or else from `.agent-mail.json`. */
export function readSettings(project: Pick<Project, 'root'>): Settings & { faults: string[] } {
  const members = membersOfProjectFile(project);
  const faults = members ? [] : ['.agent-mail.json is not JSON, so its settings are not in force.'];
  const values = Object.entries(SETTINGS).map(([name, setting]: [string, Setting<unknown>]) => {
    const variableName = `AGENT_MAIL_${name.toUpperCase()}`;
    const given = variable(variableName) ?? members?.[name] ?? undefined;
    const ifFaulty = setting.ifFaulty ?? setting.byDefault;
    if (given === undefined) return [name, members ? setting.byDefault : ifFaulty];
    const value = setting.read(given);
    if (value !== undefined) return [name, value];
    const where = variable(variableName) ? variableName : `${name} in .agent-mail.json`;
    const shown = quote(typeof given === 'string' ? given : JSON.stringify(given));
    faults.push(`${where} must be ${setting.expected}, not ${shown}.`);
    return [name, ifFaulty];
  });
  return { ...(Object.fromEntries(values) as Settings), faults };
}
