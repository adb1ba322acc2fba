import {
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type JSONPath,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import type { Edit } from '../clients/part.js';
import { cannotEdit, lineBreakOf } from './text-file.js';

const endOf = (node: Node): number => node.offset + node.length;

/** What is left of a file that held only our entries. */
const LEFTOVER = /^\s*\{\s*("version":\s*1\s*)?\}\s*$/;

/** White space and comments, up to a comma. */
const COMMA_AHEAD = /^(?:\s|\/\/.*(?!.)|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/;

/**
 * JSON with comments, changed by splices that leave every other character where it was.
 * jsonc-parser's own `modify` reformats neighbouring lines and drops their comments.
 */
export class JsonDocument {
  text: string;

  constructor(
    private readonly file: string,
    text: string | undefined,
  ) {
    this.text = text?.trim() ? text : '{}\n';
    this.container([], 'object');
  }

  get(path: JSONPath): unknown {
    const node = findNodeAtLocation(this.root(), path);
    return node && getNodeValue(node);
  }

  /** The items of a list, or none if it is absent. */
  list(path: JSONPath): unknown[] {
    return this.container(path, 'array') ? (this.get(path) as unknown[]) : [];
  }

  set(path: JSONPath, value: unknown): void {
    const node = findNodeAtLocation(this.root(), path);
    if (node) {
      if (JSON.stringify(getNodeValue(node)) !== JSON.stringify(value))
        this.splice(node.offset, endOf(node), JSON.stringify(value));
      return;
    }
    const key = path.at(-1)!;
    const parent = this.container(path.slice(0, -1), 'object');
    if (parent) this.addTo(parent, `${JSON.stringify(key)}: `, value);
    else this.set(path.slice(0, -1), { [key]: value });
  }

  append(path: JSONPath, value: unknown): void {
    const list = this.container(path, 'array');
    if (list) this.addTo(list, '', value);
    else this.set(path, [value]);
  }

  /** Removes a value, and with it each container that held nothing else, not even a comment. */
  remove(path: JSONPath): void {
    const value = findNodeAtLocation(this.root(), path)!;
    const member = value.parent!.type === 'property' ? value.parent! : value;
    const siblings = member.parent!.children!;
    const previous = siblings[siblings.indexOf(member) - 1];
    const hadComma = this.dropCommaAfter(member);
    const before = this.text.slice(0, member.offset);
    const gap = before.slice(before.trimEnd().length);
    const endsItsLine = /^[ \t]*\r?\n/.test(this.text.slice(endOf(member)));
    // Otherwise the line break may be what ends a comment.
    const keepsGap = gap.includes('\n') && !endsItsLine;
    this.splice(member.offset - (keepsGap ? 0 : gap.length), endOf(member), '');
    if (!hadComma && previous) this.dropCommaAfter(previous);

    const parentPath = path.slice(0, -1);
    const parent = findNodeAtLocation(this.root(), parentPath)!;
    if (this.text.slice(parent.offset + 1, endOf(parent) - 1).trim()) return;
    if (parentPath.length > 0) this.remove(parentPath);
    else this.splice(parent.offset, endOf(parent), '{}');
  }

  private root(): Node {
    const errors: ParseError[] = [];
    const root = parseTree(this.text, errors, { allowTrailingComma: true });
    if (!errors[0]) return root!;
    const line = this.text.slice(0, errors[0].offset).split('\n').length;
    const fault = printParseErrorCode(errors[0].error);
    throw cannotEdit(this.file, `is not valid JSON (${fault} on line ${line})`);
  }

  private container(path: JSONPath, type: 'object' | 'array'): Node | undefined {
    const node = findNodeAtLocation(this.root(), path);
    if (!node || node.type === type) return node;
    throw cannotEdit(this.file, `does not have an ${type} at ${path.join('.') || 'its top'}`);
  }

  private splice(from: number, to: number, text: string): void {
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
  }

  private commaAfter(node: Node): number | undefined {
    const ahead = COMMA_AHEAD.exec(this.text.slice(endOf(node)));
    return ahead ? endOf(node) + ahead[0].length - 1 : undefined;
  }

  private dropCommaAfter(node: Node): boolean {
    const comma = this.commaAfter(node);
    if (comma !== undefined) this.splice(comma, comma + 1, '');
    return comma !== undefined;
  }

  private addTo(container: Node, prefix: string, value: unknown): void {
    const last = container.children?.at(-1);
    const closing = endOf(container) - 1;
    const at = this.text.slice(0, closing).trimEnd().length;
    const hasTrailingComma = last && this.commaAfter(last) !== undefined;
    const closesOnOwnLine = this.text.slice(at, closing).includes('\n');
    const comma = hasTrailingComma ? ',' : '';
    if (last && !closesOnOwnLine) this.splice(at, at, ` ${prefix}${JSON.stringify(value)}${comma}`);
    else {
      const lineStart = this.text.lastIndexOf('\n', container.offset) + 1;
      const outer = lineBreakOf(this.text) + /^[ \t]*/.exec(this.text.slice(lineStart))![0];
      const step = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? '  ';
      const member = `\n${prefix}${JSON.stringify(value, null, step)}${comma}`;
      this.splice(at, at, member.replaceAll('\n', outer + step) + (closesOnOwnLine ? '' : outer));
    }
    if (last && !hasTrailingComma) this.splice(endOf(last), endOf(last), ',');
  }
}

export const editing =
  (path: string, change: (document: JsonDocument) => void): Edit =>
  (text) => {
    const document = new JsonDocument(path, text);
    const before = document.text;
    change(document);
    if (document.text === before) return text;
    return LEFTOVER.test(document.text) ? undefined : document.text;
  };
