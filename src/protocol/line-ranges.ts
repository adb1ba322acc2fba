/** Such as `lines 10-12, 40`. Empty for a whole file. */
export function linesInBrief(lines: number[][], most = Infinity): string {
  if (lines.length === 0) return '';
  const ranges = lines.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
  const noun = ranges.length === 1 && !ranges[0]!.includes('-') ? 'line' : 'lines';
  return `${noun} ${ranges.slice(0, most).join(', ')}${ranges.length > most ? ', …' : ''}`;
}
