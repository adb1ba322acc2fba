import type { Token } from 'markdown-it';
import { h, type ComponentChild, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { blockTokensOf, inlineTokensOf } from './markdown-tokens.js';
import { marked } from './marked.js';

const FOLLOWABLE = /^(https?:\/\/|mailto:)/i;
const CHECKBOX = /^\[([ xX])\] /;
/** Emphasis can nest without end, and drawing it recurses. */
const DEEPEST = 40;

function link(address: unknown, children: ComponentChild[]): ComponentChild {
  const href = String(address);
  if (!FOLLOWABLE.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
      {children}
    </a>
  );
}

function container(opening: Token, children: ComponentChild[]): ComponentChild {
  const { tag, hidden } = opening;
  if (hidden) return children;
  if (tag === 'a') return link(opening.attrGet('href'), children);
  if (tag === 'ol') return <ol start={Number(opening.attrGet('start') ?? 1)}>{children}</ol>;
  // A message's headings rank below the page's own.
  return h(/^h\d$/.test(tag) ? (tag <= 'h2' ? 'h3' : 'h4') : tag, null, children);
}

function leaf(token: Token, startsListItem: boolean, words: string[]): ComponentChild {
  const text = marked(token.content, token.type === 'inline' ? [] : words);
  switch (token.type) {
    case 'inline': {
      const [first, ...rest] = token.children ?? [];
      const box = startsListItem && first?.type === 'text' && CHECKBOX.exec(first.content);
      if (!box) return nodesOf(token.children ?? [], words);
      const label = marked(first.content.slice(box[0].length), words);
      return [<Tick isDone={box[1] !== ' '} />, label, nodesOf(rest, words)];
    }
    case 'code_inline':
      return <code>{text}</code>;
    case 'fence':
    case 'code_block':
      return <pre tabIndex={0}>{text}</pre>;
    case 'image':
      return link(token.attrGet('src'), [`[image${token.content && `: ${token.content}`}]`]);
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    default:
      return text;
  }
}

function nodesOf(tokens: Token[], words: string[] = []): ComponentChild[] {
  const levels: { opening?: Token; children: ComponentChild[] }[] = [{ children: [] }];
  let skippedLevels = 0;
  tokens.forEach((token, index) => {
    if (token.nesting === 0) {
      const startsListItem = tokens[index - 2]?.type === 'list_item_open';
      levels.at(-1)!.children.push(leaf(token, startsListItem, words));
    } else if (skippedLevels > 0 || (token.nesting === 1 && levels.length > DEEPEST)) {
      skippedLevels += token.nesting;
    } else if (token.nesting === 1) {
      levels.push({ opening: token, children: [] });
    } else {
      const { opening, children } = levels.pop()!;
      levels.at(-1)!.children.push(container(opening!, children));
    }
  });
  return levels[0]!.children;
}

export const Tick = ({ isDone }: { isDone: boolean }): VNode => (
  <span class={isDone ? 'tick done' : 'tick'} role="img" aria-label={isDone ? 'done' : 'to do'} />
);

export function InlineMarkdown({ text }: { text: string }): VNode {
  return useMemo(() => <>{nodesOf(inlineTokensOf(text))}</>, [text]);
}

/** Builds elements from the parser's tokens, so an agent's text never passes through HTML. `match` has words to mark. */
export function Markdown({ text, match = '' }: { text: string; match?: string }): VNode {
  return useMemo(() => {
    const tokens = blockTokensOf(text);
    const words = match.split(' ').filter(Boolean);
    return (
      <div class="markdown">
        {tokens ? nodesOf(tokens, words) : <pre tabIndex={0}>{marked(text, words)}</pre>}
      </div>
    );
  }, [text, match]);
}
