import { positionsOf, projectLexeme, quoteLexeme } from './tokeniser.js';

/** A tsvector keeps 255 positions of a lexeme, 16,383 positions in all, and 1 MB. */
const MOST_REPEATS = 250;
const MOST_LEXEMES = 16_000;
const MOST_CHARACTERS = 100_000;

/** Pieces share this many positions, so that a phrase is found across a boundary. */
const OVERLAP = 100;

function pieceEnd(positions: string[][], start: number): number {
  const repeats = new Map<string, number>();
  let [lexemeCount, characters] = [0, 0];
  for (let end = start; end < positions.length; end++) {
    for (const lexeme of positions[end]!) {
      const count = (repeats.get(lexeme) ?? 0) + 1;
      characters += lexeme.length;
      if (count > MOST_REPEATS || ++lexemeCount > MOST_LEXEMES || characters > MOST_CHARACTERS)
        return end;
      repeats.set(lexeme, count);
    }
  }
  return positions.length;
}

/** A message as tsvector text: one piece, or several if one cannot hold it. The subject has weight A. */
export function searchPieces(
  projectId: number,
  { subject, body_md }: { subject: string; body_md: string },
): string[] {
  const subjectPositions = positionsOf(subject);
  // The empty position keeps a phrase from running from the subject into the body.
  const positions = subjectPositions.concat([[]], positionsOf(body_md));
  const pieces: string[] = [];
  for (let start = 0; ;) {
    const end =
      positions.length - start <= MOST_REPEATS ? positions.length : pieceEnd(positions, start);
    const entries = [projectLexeme(projectId)];
    for (let at = start; at < end; at++) {
      const place = `:${at - start + 1}${at < subjectPositions.length ? 'A' : ''}`;
      for (const lexeme of positions[at]!) entries.push(quoteLexeme(lexeme) + place);
    }
    pieces.push(entries.join(' '));
    if (end === positions.length) return pieces;
    start = Math.max(start + 1, end - OVERLAP);
  }
}
