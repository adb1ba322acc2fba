import MarkdownIt from 'markdown-it';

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

const CHECKBOX = /^\[([ xX])\]\s+(\S.*)$/s;
const TODO = /(?:^[*_]*TODO\b(?:\([^)]*\))?[*_]*[:：\s-]+|\bTODO[*_]*[:：])[*_]*\s*(\S.*)$/;
const MAY_HAVE_TASKS = /\[[ xX]\]|TODO/;

// Only the block structure matters here; inline markup stays as it was typed.
const parser = new MarkdownIt();
parser.core.ruler.enableOnly(['normalize', 'block']);

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

function taskIn(text: string): Task | undefined {
  const checkbox = CHECKBOX.exec(text);
  if (checkbox)
    return { text: oneLine(checkbox[2]!.replace(/^TODO[:：]/, '')), done: checkbox[1] !== ' ' };
  const todo = text.includes('TODO') ? TODO.exec(text) : null;
  return todo ? { text: oneLine(todo[1]!), done: false } : undefined;
}

function addParagraph(outline: Outline, paragraph: string): void {
  const plainLines: string[] = [];
  for (const line of paragraph.split('\n')) {
    const task = taskIn(line.trim());
    if (task?.text) outline.tasks.push(task);
    else plainLines.push(line);
  }
  const point = oneLine(plainLines.join(' '));
  if (point) outline.points.push(point);
}

export function outlineOf(markdown: string): Outline {
  const outline: Outline = { points: [], tasks: [], prose: [] };
  const tokens = parser.parse(markdown, {});
  let quoteDepth = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.tag === 'blockquote') quoteDepth += token.nesting;
    if (token.type !== 'inline' || quoteDepth > 0) continue;
    outline.prose.push(token.content);
    if (tokens[index - 1]?.type === 'paragraph_open') addParagraph(outline, token.content);
  }
  return outline;
}

/** Most mail has no tasks, and is not parsed. */
export function tasksOf(markdown: string): Task[] {
  return MAY_HAVE_TASKS.test(markdown) ? outlineOf(markdown).tasks : [];
}
