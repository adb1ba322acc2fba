import { landmarksV2 } from '../../migrations/landmarks-v2.js';

// What 1.1.0's migration stored for each path. It stays so, whatever becomes of patterns.
test.each([
  ['src/**/*.ts', ''],
  ['**/api/*.ts', 'api/'],
  ['**/API', '/api'],
  ['**/api/', 'api/'],
  ['**/api/**', 'api/'],
  ['a/*/b/c/d/*.ts', 'b/c/d/'],
  ['**/package.json/x', '/package.json'],
  ['**/Makefile', '/makefile'],
  ['**/Shop.Net/*', '/shop.net'],
  ['*/{a,b}/x', ''],
  ['{a,b}*/lib/*.{ts,js}', 'lib/'],
  ['app/[id]/page.tsx', ''],
  ['*/[id]/page.tsx', '[id]//page.tsx'],
  ['v[0-9]/İß/订单.ts', 'İß//订单.ts'],
  ['*/a\\[1\\]b/x', 'a[1]b//x'],
  ['resource:*/db', ''],
])('the migration gives %j the landmarks %j', (path, landmarks) => {
  expect(landmarksV2(path)).toBe(landmarks);
});
