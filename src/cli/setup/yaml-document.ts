import { isDeepStrictEqual } from 'node:util';
import {
  isCollection,
  isMap,
  isNode,
  isPair,
  parseDocument,
  stringify,
  type Document,
  type Node,
  type Pair,
  type YAMLSeq,
} from 'yaml';
import { cannotEdit, lineBreakOf } from './text-file.js';

export type YamlPath = (string | number)[];

const STYLE = { lineWidth: 0 };

const lineStart = (text: string, at: number): number => text.lastIndexOf('\n', at - 1) + 1;
const lineEnd = (text: string, at: number): number => text.indexOf('\n', at) + 1 || text.length;

/**
 * YAML, changed by splices that leave every other line as it was. The library's own change is the
 * measure of each, and is used where a splice would mean something else, as inside brackets.
 */
export class YamlDocument {
  private document: Document;

  constructor(
    private readonly file: string,
    public text: string,
  ) {
    this.document = parseDocument(text);
    const [error] = this.document.errors;
    if (error) throw cannotEdit(file, `is not valid YAML (line ${error.linePos?.[0].line})`);
  }

  get(path: YamlPath): unknown {
    const node: unknown = this.document.getIn(path, true);
    return isNode(node) ? node.toJS(this.document) : node;
  }

  /** Adds a member under its key, or with the index 0 a list's first item. */
  add(path: YamlPath, value: unknown): void {
    const [key, parent] = [path.at(-1)!, path.slice(0, -1)];
    const members = key === 0 ? [value] : { [key]: value };
    const node: unknown = this.document.getIn(parent, true);
    if (parent.length > 0 && node === undefined) return this.add(parent, members);
    const isEmpty = (this.get(parent) ?? undefined) === undefined;
    if (!isEmpty && (!isCollection(node) || isMap(node) === (key === 0)))
      throw cannotEdit(this.file, `has something unexpected at ${parent.join('.') || 'its top'}`);

    const { text } = this;
    const owner = parent.length > 0 ? this.rangeOf(parent)[0] : undefined;
    const columnOf = (at: number): number => at - lineStart(text, at);
    const indent = isEmpty
      ? owner === undefined
        ? 0
        : columnOf(owner) + 2
      : columnOf((node as Node).range![0]);
    const lines = stringify(members, STYLE).replace(/^(?=.)/gm, ' '.repeat(indent));
    const at = owner === undefined ? text.length : lineEnd(text, owner);
    const gap = at > 0 && text[at - 1] !== '\n' ? '\n' : '';
    this.change(
      text.slice(0, at) + (gap + lines).replaceAll('\n', lineBreakOf(text)) + text.slice(at),
      (document) => {
        if (isEmpty && owner === undefined) document.contents = document.createNode(members);
        else if (isEmpty) document.setIn(parent, document.createNode(members));
        else if (isMap(node)) node.set(key, document.createNode(value));
        else (node as YAMLSeq).items.unshift(document.createNode(value));
      },
    );
  }

  /** Removes a value, and with it each mapping that held nothing else. */
  remove(path: YamlPath): void {
    const parent: unknown = this.document.getIn(path.slice(0, -1), true);
    if (path.length > 1 && isMap(parent) && parent.items.length === 1)
      return this.remove(path.slice(0, -1));
    const { text } = this;
    const [from, to] = this.rangeOf(path);
    const end = lineEnd(text, text.slice(0, to).trimEnd().length);
    this.change(text.slice(0, lineStart(text, from)) + text.slice(end), (document) =>
      document.deleteIn(path),
    );
  }

  /** From a member's key, or an item's start, to the end of its value. */
  private rangeOf(path: YamlPath): [from: number, to: number] {
    const value = this.document.getIn(path, true) as Node;
    const { items } = this.document.getIn(path.slice(0, -1), true) as { items: unknown[] };
    const pair = items.find((item): item is Pair<Node> => isPair(item) && item.value === value);
    return [(pair?.key ?? value).range![0], value.range![1]];
  }

  private change(spliced: string, apply: (document: Document) => unknown): void {
    apply(this.document);
    const result = parseDocument(spliced);
    const meaning = (document: Document): unknown => document.toJS() ?? {};
    const agrees =
      result.errors.length === 0 && isDeepStrictEqual(meaning(result), meaning(this.document));
    this.text = agrees
      ? spliced
      : this.document.toString(STYLE).replaceAll('\n', lineBreakOf(this.text));
    this.document = parseDocument(this.text);
  }
}
