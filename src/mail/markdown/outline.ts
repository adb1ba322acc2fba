import { blocksOf } from './blocks.js';

export interface Todo {
  text: string;
  done: boolean;
}

export interface Point {
  text: string;
  /** The last heading above it, or line that is no more than a label. */
  heading: string;
}

/** What a body says, apart from its code blocks and what it quotes. */
export interface Outline {
  /** Paragraphs and list items that are not todos. */
  points: Point[];
  todos: Todo[];
  /** Headings and the rows of tables. */
  titles: string[];
  /** All of its prose, headings included. */
  prose: string[];
}

/** Of one message. A summary has room for far fewer. */
const TODOS_KEPT = 1000;

const CHECKBOX = /^\[([ xX])\]\s+(\S.*)$/s;
const TODO = /(?:^[*_]*TODO\b(?:\([^)]*\))?[*_]*[:：\s-]+|\bTODO[*_]*[:：])[*_]*\s*(\S.*)$/s;
const LABEL = /^(?:[*_]{0,2}[\p{L} ]{1,24}[*_]{0,2}[:：][*_]{0,2}|\*\*[\p{L} ]{1,24}\*\*)\s*$/u;
const MAY_HAVE_TODOS = /\[[ xX]\]|TODO/;

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

function todoIn(text: string): Todo | undefined {
  const checkbox = CHECKBOX.exec(text);
  if (checkbox)
    return { text: oneLine(checkbox[2]!.replace(/^TODO[:：]/, '')), done: checkbox[1] !== ' ' };
  const todo = text.includes('TODO') ? TODO.exec(text) : null;
  return todo ? { text: oneLine(todo[1]!), done: false } : undefined;
}

function addParagraph(outline: Outline, lines: string[], heading: string): void {
  const plainLines: string[] = [];
  for (const line of lines) {
    const todo = todoIn(line.trim());
    if (todo?.text) outline.todos.push(todo);
    else plainLines.push(line);
  }
  const text = oneLine(plainLines.join(' '));
  if (text) outline.points.push({ text, heading });
}

export function outlineOf(markdown: string): Outline {
  const outline: Outline = { points: [], todos: [], titles: [], prose: [] };
  let heading = '';
  for (const { lines, isParagraph } of blocksOf(markdown)) {
    const text = lines.join('\n');
    outline.prose.push(text);
    if (isParagraph && !LABEL.test(text)) addParagraph(outline, lines, heading);
    else outline.titles.push((heading = text));
  }
  return outline;
}

/** Most mail has no todos, and is not parsed. */
export function todosOf(markdown: string): Todo[] {
  return MAY_HAVE_TODOS.test(markdown) ? outlineOf(markdown).todos.slice(0, TODOS_KEPT) : [];
}
