import { isDeepStrictEqual } from 'node:util';
import type { JSONPath } from 'jsonc-parser';
import { DESCRIPTION, VERSION } from '../../protocol/version.js';
import { SERVER_NAME, type EntryFormat, type Part } from '../clients/part.js';
import { ALLOWED_TOOLS } from '../service-client/routes.js';
import { ONLY_WIRED } from '../system/environment.js';
import { editing, JsonDocument } from './json-document.js';
import { ownServerIn, SERVER_WORDS } from './launcher.js';

/** Each value in an object of objects, with the keys that lead to it. */
const leavesOf = (members: object, at: JSONPath): [JSONPath, unknown][] =>
  Object.entries(members).flatMap(([key, value]: [string, unknown]): [JSONPath, unknown][] =>
    value instanceof Object && !Array.isArray(value)
      ? leavesOf(value, [...at, key])
      : [[[...at, key], value]],
  );

/** An entry that the user wrote under our name, such as one over HTTP, is left alone. */
export function jsonEntry(
  file: string,
  key: string,
  { more = {}, ifAllowed = {}, ifUnshared = {} }: EntryFormat = {},
): Part {
  const at = [key, SERVER_NAME];
  return {
    title: 'MCP entry',
    file,
    add: (path, { launcher, isUser, allowsTools, isShared }) =>
      editing(path, (document) => {
        if (document.get(at) !== undefined && !ownServerIn(document.get(at))) return;
        const [command, ...rest] = launcher.words;
        document.set([...at, 'command'], command);
        document.set([...at, 'args'], [...rest, ...SERVER_WORDS]);
        const further = [
          [more, true],
          [ifAllowed, allowsTools],
          [ifUnshared, !isShared],
          [{ env: { [ONLY_WIRED]: '1' } }, isUser],
        ] as const;
        for (const [members, isWanted] of further) {
          const leaves = leavesOf(members, at);
          // All or none, so that what the user has changed stays.
          if (isWanted && leaves.every(([leaf]) => document.get(leaf) === undefined))
            for (const [leaf, value] of leaves) document.set(leaf, value);
          if (
            !isWanted &&
            leaves.every(([leaf, value]) => isDeepStrictEqual(document.get(leaf), value))
          )
            for (const [leaf] of leaves) document.remove(leaf);
        }
      }),
    remove: (path) =>
      editing(path, (document) => {
        if (ownServerIn(document.get(at))) document.remove(at);
      }),
    isIn: (path, text) => new JsonDocument(path, text).get(at) !== undefined,
    commandIn: (path, text) => ownServerIn(new JsonDocument(path, text).get(at)),
  };
}

const ALLOW = ['permissions', 'allow'];

export function allowList(file: string, toolPrefixes: string[]): Part {
  const rules: unknown[] = toolPrefixes.flatMap((prefix) =>
    ALLOWED_TOOLS.map((tool) => prefix + tool),
  );
  /** A few such rules are the user's own answers to its prompts. */
  const areOurs = (document: JsonDocument): boolean =>
    document.list(ALLOW).filter((rule) => rules.includes(rule)).length > rules.length / 2;
  const remove: Part['remove'] = (path) =>
    editing(path, (document) => {
      for (const [at, rule] of areOurs(document)
        ? [...document.list(ALLOW).entries()].reverse()
        : [])
        if (rules.includes(rule)) document.remove([...ALLOW, at]);
    });
  return {
    title: 'permissions',
    file,
    isOptional: true,
    add: (path, { allowsTools }) =>
      allowsTools
        ? editing(path, (document) => {
            const listed = document.list(ALLOW);
            for (const rule of rules) if (!listed.includes(rule)) document.append(ALLOW, rule);
          })
        : remove(path),
    remove,
    isIn: (path, text) => areOurs(new JsonDocument(path, text)),
  };
}

/** Takes out the client's own note that the person has approved our server, or refused it. */
export const approval = (file: string, lists: string[]): Part => ({
  title: 'setting',
  file,
  isOptional: true,
  add: () => (text) => text,
  remove: (path) =>
    editing(path, (document) => {
      for (const list of lists) {
        const at = document.list([list]).indexOf(SERVER_NAME);
        if (at >= 0) document.remove([list, at]);
      }
    }),
  isIn: () => false,
});

/** What makes a folder a plugin or an extension. */
export function manifest(file: string): Part {
  const members = Object.entries({ name: SERVER_NAME, version: VERSION, description: DESCRIPTION });
  return {
    title: 'setting',
    file,
    add: (path) =>
      editing(path, (document) => {
        for (const [key, value] of members) document.set([key], value);
      }),
    remove: (path) =>
      editing(path, (document) => {
        for (const [key] of members) if (document.get([key]) !== undefined) document.remove([key]);
      }),
    isIn: (path, text) => new JsonDocument(path, text).get(['name']) === SERVER_NAME,
  };
}
