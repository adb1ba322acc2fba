import { sectionAt } from '../../src/cli/hooks/sections.rules.js';

/** The line that is asked about has `HERE`. */
it.each([
  ['a.ts', 'export async function pay(a) {\n  if (a) {\n    HERE\n  }\n}', 'pay'],
  [
    'a.ts',
    'class Cart {\n  add() {\n  }\n  async total(tax: number): number {\n    HERE\n',
    'total',
  ],
  ['a.js', 'const refund = async (order) => {\r\n  for (const a of b) {\r\n    HERE\r\n', 'refund'],
  ['a.ts', 'function done() {\n}\nHERE', undefined],
  ['a.py', 'class Cart:\n    def 合计(self):\n        # note\n\n        HERE', '合计'],
  ['a.go', 'func (c *Cart) Total() int {\n\tHERE\n}', 'Total'],
  ['a.rs', 'impl Cart {\n    pub fn total(&self) -> u32 {\n        HERE', 'total'],
  [
    'A.java',
    'class A {\n  public List<String> names(int n) {\n    while (x) {\n      HERE',
    'names',
  ],
  ['a.md', '# Shop\n\n## Getting started\n\nHERE\n\n## Later', 'Getting started'],
  ['package.json', '{\n  "name": "a",\n  "scripts": {\n    "test": "HERE"', 'scripts'],
  ['Cargo.toml', '[package]\nname = "a"\n[dependencies]\nHERE = "1"', 'dependencies'],
  ['a.txt', 'one\ntwo\nHERE', undefined],
])('in %s, %j lies in %s', (path, text, section) => {
  const line = text.split('\n').findIndex((each) => each.includes('HERE')) + 1;
  expect(sectionAt(path, text, line)).toBe(section);
});
