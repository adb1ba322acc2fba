import { cpSync, readFileSync } from 'node:fs';
import { buildSync } from 'esbuild';

cpSync('src/cli/init/SKILL.md', 'dist/src/cli/init/SKILL.md');

// Loading a hook's twenty modules one by one takes as long as starting Node, so they become one file.
buildSync({
  entryPoints: ['dist/src/cli/hooks/run-hook.js'],
  outfile: 'dist/src/cli/hooks/run-hook.cjs',
  bundle: true,
  minify: true,
  platform: 'node',
  format: 'cjs',
  define: { 'import.meta.url': 'ownUrl' },
  banner: {
    js: `/* Includes env-paths.\n${readFileSync('node_modules/env-paths/license')}*/
const ownUrl = require('node:url').pathToFileURL(__filename);`,
  },
  logLevel: 'warning',
});
