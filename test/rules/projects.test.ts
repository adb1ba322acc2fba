import fc from 'fast-check';
import { canonicalName } from '../../src/protocol/project-name.js';
import { admit, chooseProject } from '../../src/projects/projects.rules.js';

const SHOP = 'example.com/acme/shop';

describe("a project's name", () => {
  it.each([
    ['/work//shop/./src/../', '/work/shop'],
    ['c:\\Work\\shop\\', 'C:/Work/shop'],
    ['/work/cafe\u0301', '/work/café'],
    ['git@example.com:Acme/Shop.git', SHOP],
    ['ssh://git@example.com:2222/acme/shop.git/', SHOP],
    ['https://user:s3cret@example.com/acme/shop', SHOP],
    ['https://user:s3/cr@t@example.com/acme/shop', SHOP],
    ['https://example.com/acme/shop.git?token=s3cret', SHOP],
  ])('typed as %s is stored as %s', (typed, stored) => {
    expect(canonicalName(typed)).toEqual(stored);
  });

  it('names the same project when it is given back', () => {
    const part = fc.constantFrom('/', '\\', '.', '..', 'a', 'B', '.git', 'é');
    const start = fc.constantFrom('/', 'c:\\', 'git@example.com:a', 'https://example.com/a');
    fc.assert(
      fc.property(start, fc.array(part, { maxLength: 8 }), (head, parts) => {
        const name = canonicalName(head + parts.join(''));
        expect(canonicalName(name)).toBe(name);
      }),
      { numRuns: 2000 },
    );
  });
});

describe('a starting session', () => {
  const folder = { project_id: 1, name: '/shop', has_repo: false };
  const repository = { project_id: 2, name: SHOP, has_repo: true };
  const other = { project_id: 3, name: 'example.com/acme/blog', has_repo: true };

  it.each([
    ['nothing', [], [], undefined, ['project.created', 'project.path_added'], []],
    ['its path alone', [folder], [], 1, ['project.repo_tied'], []],
    ['its repository alone', [], [repository], 2, ['project.path_added'], []],
    ['both, as one project', [repository], [repository], 2, [], []],
    ["its path as another's", [other], [repository], 2, ['project.path_added'], ['path_ambiguous']],
  ])(
    'given %s known, joins the right project',
    (_, reachedByPath, reachedByRepo, id, types, codes) => {
      const { projectId, events, warnings } = admit({
        path: '/shop',
        repo: SHOP,
        reachedByPath,
        reachedByRepo,
      });
      expect([projectId, events.map(({ type }) => type), warnings.map(({ code }) => code)]).toEqual(
        [id, types, codes],
      );
    },
  );

  it('given a shared path, it names the project that has no other name, or none', () => {
    expect(chooseProject('/shop', [repository, folder])).toBe(folder);
    expect(() => chooseProject('/shop', [repository, other])).toThrow(
      /acme\/blog and .*acme\/shop/,
    );
  });
});
