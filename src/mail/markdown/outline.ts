import { blocksOf } from './blocks.js';

export interface Task {
  text: string;
  done: boolean;
}

/** What a body says, apart from its code blocks and what it quotes. */
export interface Outline {
  /** Paragraphs and list items that are not tasks. */
  points: string[];
  tasks: Task[];
  /** All of its prose, headings included. */
  prose: string[];
}

/** Of one message. A summary has room for far fewer. */
const TASKS_KEPT = 1000;

const CHECKBOX = /^\[([ xX])\]\s+(\S.*)$/s;
const TODO = /(?:^[*_]*TODO\b(?:\([^)]*\))?[*_]*[:：\s-]+|\bTODO[*_]*[:：])[*_]*\s*(\S.*)$/s;
const MAY_HAVE_TASKS = /\[[ xX]\]|TODO/;

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

function taskIn(text: string): Task | undefined {
  const checkbox = CHECKBOX.exec(text);
  if (checkbox)
    return { text: oneLine(checkbox[2]!.replace(/^TODO[:：]/, '')), done: checkbox[1] !== ' ' };
  const todo = text.includes('TODO') ? TODO.exec(text) : null;
  return todo ? { text: oneLine(todo[1]!), done: false } : undefined;
}

function addParagraph(outline: Outline, lines: string[]): void {
  const plainLines: string[] = [];
  for (const line of lines) {
    const task = taskIn(line.trim());
    if (task?.text) outline.tasks.push(task);
    else plainLines.push(line);
  }
  const point = oneLine(plainLines.join(' '));
  if (point) outline.points.push(point);
}

export function outlineOf(markdown: string): Outline {
  const outline: Outline = { points: [], tasks: [], prose: [] };
  for (const { lines, isParagraph } of blocksOf(markdown)) {
    outline.prose.push(lines.join('\n'));
    if (isParagraph) addParagraph(outline, lines);
  }
  return outline;
}

/** Most mail has no tasks, and is not parsed. */
export function tasksOf(markdown: string): Task[] {
  return MAY_HAVE_TASKS.test(markdown) ? outlineOf(markdown).tasks.slice(0, TASKS_KEPT) : [];
}
