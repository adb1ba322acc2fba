import { distance } from 'fastest-levenshtein';
import { unique } from '../common/collections.js';
import { commonSpelling } from '../common/folder-spellings.js';
import { quote } from '../common/text.js';
import type { Warning } from '../core/shapes.js';
import { isFolder } from '../protocol/project-name.js';
import type { KnownName } from './projects.queries.js';

const NAMED = 3;

const folded = (name: string): string => commonSpelling(name).toLowerCase();
const lastName = (name: string): string => name.slice(name.lastIndexOf('/') + 1);
const withoutDigits = (name: string): string => name.replace(/\d/g, '');

/** The same last name, as in a fork or a second clone; or a slip. Other numbers are no slip. */
function isNearlyNamed(a: string, b: string): boolean {
  if (lastName(a) === lastName(b)) return true;
  const slips = Math.min(2, Math.floor(Math.max(lastName(a).length, lastName(b).length) / 2) - 1);
  if (Math.abs(a.length - b.length) > slips) return false;
  return withoutDigits(a) !== withoutDigits(b) && distance(a, b) <= slips;
}

/** A new project keeps its agents apart from those of the one that was probably meant. */
export function lookalikes(name: string, path: string, known: KnownName[]): Warning[] {
  const [newName, newPath] = [folded(name), folded(path)];
  const around = known.filter(
    (other) => isFolder(other.name) && newPath.startsWith(`${folded(other.name)}/`),
  );
  const near = known.filter((other) => isNearlyNamed(newName, folded(other.name)));
  const projects = unique((around.length > 0 ? around : near).map(({ project }) => project));
  if (projects.length === 0) return [];
  const relation = around.length > 0 ? 'lies inside' : 'is named nearly like';
  const others = projects.slice(0, NAMED).map(quote).join(' and ');
  const detail = `This start made the new project ${quote(name)}, which ${relation} ${others}. They share no mail or reservations. If you meant that one, start again with its name as project_path.`;
  return [{ code: 'similar_project', detail }];
}
