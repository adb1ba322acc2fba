import { unique } from '../../common/collections.js';
import type { Pattern } from './pattern.js';

const FOLDERS_A_PATH = 6;
const MOST_KEYS = 100;

function foldersAbove({ key }: Pattern): string[] {
  // The key of a resource or of braces is no path.
  if (key.startsWith('/')) return [];
  const names = key.split('/').slice(0, -1).slice(0, FOLDERS_A_PATH);
  const folders = names.flatMap((name, index) => {
    const folder = names.slice(0, index + 1).join('/');
    return name.includes('.') ? `${folder}/**` : [`${folder}/**`, folder];
  });
  return ['**', ...folders];
}

/**
 * Keys of patterns that are sure to overlap one of these: their own, and their folders'. An index finds
 * most conflicts by them, though never proves that there is none.
 */
export function coveringKeys(patterns: Pattern[]): string[] {
  const keys = patterns.flatMap((pattern) => [pattern.key, ...foldersAbove(pattern)]);
  return unique(keys).slice(0, MOST_KEYS);
}
