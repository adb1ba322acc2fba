import { chmodSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

/** Only a hook before a shell call needs the shell's parser, which is most of the code. */
const shellApart = {
  name: 'shell apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\.\/shell\/shell-effects\.js$/ }, ({ path }) => ({
      path: path.replace(/js$/, 'bundle'),
      external: true,
    })),
};

/** V8 compiles a function at its first call, unless told otherwise, and a cache holds only what is compiled. */
function compiled(source) {
  setFlagsFromString('--no-lazy');
  const script = new Script(source);
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

export async function buildCli(folder) {
  for (const name of ['command.cjs', 'main.js']) chmodSync(`${folder}/src/cli/${name}`, 0o755);
  for (const name of ['SKILL.md', 'opencode-plugin.js'])
    cpSync(`src/cli/init/${name}`, `${folder}/src/cli/init/${name}`);

  // Loading a hook's forty modules one by one takes longer than starting Node, so they become one file.
  for (const [module, licences] of [
    ['hooks/run-hook', ['env-paths/license']],
    ['shell/shell-effects', ['env-paths/license', 'unbash/LICENSE']],
  ]) {
    const credits = licences.map(
      (file) => `/* Includes ${file.split('/')[0]}.\n${readFileSync(`node_modules/${file}`)}*/\n`,
    );
    const outfile = `${folder}/src/cli/${module}.bundle`;
    await build({
      entryPoints: [`${folder}/src/cli/${module}.js`],
      outfile,
      bundle: true,
      minify: true,
      platform: 'node',
      format: 'cjs',
      supported: { 'dynamic-import': false },
      plugins: [shellApart],
      define: { 'import.meta.url': 'ownUrl' },
      banner: {
        js: `${credits.join('')}(function (module, require, __filename) {\nconst ownUrl = require('node:url').pathToFileURL(__filename);`,
      },
      footer: { js: '})' },
      logLevel: 'warning',
    });
    writeFileSync(`${outfile}.cache`, compiled(readFileSync(outfile, 'utf8')));
  }
}
