import { gistOf, type Gist } from './gist/gist.js';
import type { Message } from './mail.answers.js';
import { todosOf, type Todo } from './markdown/outline.js';
import { searchPieces } from './search/pieces.js';

/** What the projections need of a message's text. Working it out is most of a send's cost. */
export interface Analysis {
  pieces: string[];
  todos: Todo[];
  gist: Gist;
}

export interface Letter extends Pick<Message, 'subject' | 'body_md'> {
  analysis: Analysis;
}

/** Call it before the project is locked. */
export function prepareLetter(projectId: number, subject: string, body_md: string): Letter {
  const pieces = searchPieces(projectId, { subject, body_md });
  return {
    subject,
    body_md,
    analysis: { pieces, todos: todosOf(body_md), gist: gistOf({ subject, body_md }) },
  };
}

/** The memory that it takes beyond its text: for Chinese, several times as much. */
export function analysisBytes({ analysis: { pieces, todos } }: Letter): number {
  const texts = [...pieces, ...todos.map(({ text }) => text)];
  return texts.reduce((bytes, text) => bytes + Buffer.byteLength(text), 0);
}
