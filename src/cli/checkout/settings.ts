import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from '../../common/text.js';
import { variable } from '../system/environment.js';
import { readUntrustedFile } from '../system/read-text.js';
import { findCheckout } from './checkout.js';
import { type Project, PROJECT_FILE, projectFileOf } from './project.js';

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

type Table<Values> = { [Name in keyof Required<Values>]: Setting<Values[Name]> };

export const SETTINGS: Table<Settings> = {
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

const LAND_BY = ['merge', 'rebase', 'squash'] as const;

export interface LandingSettings {
  check?: string;
  land_by: (typeof LAND_BY)[number];
  check_timeout_seconds: number;
}

const LONGEST_CHECK_SECONDS = 86_400;

/** These are the team's, so no variable overrides them. */
export const LANDING_SETTINGS: Table<LandingSettings> = {
  check: {
    byDefault: undefined,
    read: (given) => (typeof given === 'string' && given.trim()) || undefined,
    expected: 'a command',
  },
  land_by: {
    byDefault: 'merge',
    read: (given) => LAND_BY.find((each) => each === wordOf(given)),
    expected: 'merge, rebase or squash',
  },
  check_timeout_seconds: {
    byDefault: 1800,
    read: (given) =>
      [Number(wordOf(given))].find((seconds) => seconds > 0 && seconds <= LONGEST_CHECK_SECONDS),
    expected: `a number of seconds up to ${LONGEST_CHECK_SECONDS}`,
  },
};

type Members = Record<string, unknown>;

/** The members of the project's file. Undefined if it is no JSON. */
export function membersOfProjectFile({ root }: Pick<Project, 'root'>): Members | undefined {
  const checkout = root === undefined ? undefined : findCheckout(root);
  const file = checkout ? projectFileOf(checkout) : root && join(root, PROJECT_FILE);
  try {
    return file && existsSync(file) ? { ...(JSON.parse(readUntrustedFile(file)) as object) } : {};
  } catch {
    return undefined;
  }
}

function read<Values>(
  table: Table<Values>,
  members: Members | undefined,
  overriding: typeof variable,
): Values & { faults: string[] } {
  const faults = members ? [] : [`${PROJECT_FILE} is not JSON, so its settings are not in force.`];
  const values = Object.entries<Setting<unknown>>(table).map(([name, setting]) => {
    const variableName = `AGENT_MAIL_${name.toUpperCase()}`;
    const given = overriding(variableName) ?? members?.[name] ?? undefined;
    const ifFaulty = setting.ifFaulty ?? setting.byDefault;
    if (given === undefined) return [name, members ? setting.byDefault : ifFaulty];
    const value = setting.read(given);
    if (value !== undefined) return [name, value];
    const where = overriding(variableName) ? variableName : `${name} in ${PROJECT_FILE}`;
    const shown = quote(typeof given === 'string' ? given : JSON.stringify(given));
    faults.push(`${where} must be ${setting.expected}, not ${shown}.`);
    return [name, ifFaulty];
  });
  return { ...(Object.fromEntries(values) as Values), faults };
}

/** Each from its variable, which is one person's, or else from `.agent-mail.json`. */
export const readSettings = (project: Pick<Project, 'root'>): Settings & { faults: string[] } =>
  read(SETTINGS, membersOfProjectFile(project), variable);

export const landingSettingsIn = (
  members: Members | undefined,
): LandingSettings & { faults: string[] } => read(LANDING_SETTINGS, members, () => undefined);
