import fc from 'fast-check';
import { excerpt } from '../../src/common/text.js';
import { FREE_TEXT, TextRedaction } from '../../src/undoing/redaction/redaction.rules.js';
import { SoughtText } from '../../src/undoing/redaction/sought-text.js';
import { CATALOGUE } from '../support/catalogue.js';

const without = (secret, text, options) => new SoughtText(secret).removeFrom(text, options);

describe('a text is taken out', () => {
  it.each([
    ['each time', 'sk-12345', 'sk-12345,sk-12345sk-12345', '[redacted],[redacted][redacted]'],
    ['in any letter case', 'sk-AbCdé', 'ß SK-ABCDÉ ß', 'ß [redacted] ß'],
    ['composed or not', 'café-1234', 'a cafe\u0301-1234 b', 'a [redacted] b'],
    ['as it is, not as a pattern', 'a.c*[1]$&\\', 'abc1 a.c*[1]$&\\ x', 'abc1 [redacted] x'],
    ['in Chinese', '数据库密码是一二三四', '注意数据库密码是一二三四。', '注意[redacted]。'],
    ['beyond the basic plane', '🔑🔑🔑🔑abcd', 'x🔑🔑🔑🔑abcdy', 'x[redacted]y'],
    [
      'with other line ends',
      'BEGIN\r\nabc\r\nEND',
      'a  b\nBEGIN\nabc\nEND\n\nc',
      'a  b\n[redacted]\n\nc',
    ],
    ['when quoted', 'BEGIN\nabc\nEND', '> BEGIN\n> > abc\n>   END  ok', '> [redacted]  ok'],
    [
      'when a notice quoted its CRLF',
      'line one\r\nline two',
      '> line one\r> \n> line two',
      '> [redacted]',
    ],
    ['where a cut left its beginning', 'sk-1234567890', 'a… b sk-123456… c', 'a… b [redacted]… c'],
  ])('%s', (_how, secret, text, expected) => expect(without(secret, text)).toBe(expected));

  it('but not where only a part is, or too little of its beginning', () => {
    for (const text of [
      'sk-123456',
      'sk-1234… more',
      '234567890…',
      'sk-12345 67890',
      'sk-123456x…',
    ])
      expect(without('sk-1234567890', text)).toBe(text);
    expect(without('sk-1234567890', 'a sk-123456', { isCut: true })).toBe('a [redacted]');
  });

  const around = fc.string({ unit: fc.constantFrom(...'xyß İ\n\t>…🙂') });
  const secret = fc.stringMatching(/^[a-h0-9]{8,30}$/);

  it('leaving all around it as it was', () =>
    fc.assert(
      fc.property(secret, fc.array(around, { minLength: 2 }), (text, parts) => {
        expect(without(text, parts.join(text))).toBe(parts.join('[redacted]'));
      }),
    ));

  it('so that an excerpt keeps fewer than eight of its characters', () =>
    fc.assert(
      fc.property(secret, around, fc.integer({ min: 1, max: 60 }), (text, before, max) => {
        expect(without(text, excerpt(before + text, max))).not.toContain(text.slice(0, 8));
      }),
    ));
});

test('a value with nothing to take out is given back itself, and another is not changed in place', () => {
  const redaction = new TextRedaction('sk-12345');
  const [clean, dirty] = ['nothing', 'sk-12345'].map((subject) => ({ list: [{ subject }, null] }));
  expect(redaction.of(clean)).toBe(clean);
  expect(redaction.of(dirty)).toEqual({ list: [{ subject: '[redacted]' }, null] });
  expect(dirty.list[0].subject).toBe('sk-12345');
});

test('each text in an event is free text, or is known to be a name, a path or an id', () => {
  const NAMES = `name path repo from forget agent_name session_id roles thread_id sender_name to cc
    created_by role paths files program host checkout checkout_id branch commit given_up_by kept_for
    landed_in target clone base candidate`.split(/\s+/);
  const textsIn = (shape, name) => {
    if (shape.type === 'string') return shape.const || shape.format ? [] : [name];
    return [
      ...Object.entries(shape.properties ?? {}).flatMap(([key, each]) => textsIn(each, key)),
      ...[shape.items ?? [], shape.anyOf ?? []].flat().flatMap((each) => textsIn(each, name)),
    ];
  };
  const texts = new Set(CATALOGUE.events.all.flatMap(({ shape }) => textsIn(shape)));
  expect([...texts].filter((name) => !FREE_TEXT.includes(name)).sort()).toEqual(NAMES.sort());
});
