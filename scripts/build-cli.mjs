import { chmodSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

/** Loading forty modules one by one takes longer than starting Node, so each of these becomes one file. */
const BUNDLED = ['hooks/run-hook', 'guard/guard', 'shell/shell-effects', 'commands/program'];

/** Only a hook before a shell call needs the shell's parser. `serve` and `mcp` run from no bundle. */
const keptApart = {
  name: 'kept apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\..*\/(shell-effects|serve|stdio-tools)\.js$/ }, (found) =>
      found.kind === 'dynamic-import'
        ? { path: found.path.replace(/js$/, 'bundle'), external: true }
        : undefined,
    ),
};

/** The licence of each package that has code in a bundle. */
function creditsFor({ outputs }) {
  const inputs = Object.keys(Object.values(outputs)[0].inputs);
  const packages = inputs.flatMap(
    (file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  return [...new Set(packages)].map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    const name = folder.replace(/.*node_modules\//, '');
    return `/* Includes ${name}.\n${readFileSync(`${folder}/${licence}`)}*/\n`;
  });
}

/** V8 compiles a function at its first call, unless told otherwise, and a cache holds only what is compiled. */
function compiled(source) {
  setFlagsFromString('--no-lazy');
  const script = new Script(source);
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

export async function buildCli(folder) {
  chmodSync(`${folder}/src/cli/command.cjs`, 0o755);
  for (const file of ['src/wording/SKILL.md', 'src/cli/setup/opencode-plugin.js'])
    cpSync(file, `${folder}/${file}`);

  for (const module of BUNDLED) {
    const { outputFiles, metafile } = await build({
      entryPoints: [`${folder}/src/cli/${module}.js`],
      write: false,
      metafile: true,
      bundle: true,
      minify: true,
      platform: 'node',
      mainFields: ['module', 'main'],
      format: 'cjs',
      supported: { 'dynamic-import': false },
      plugins: [keptApart],
      define: { 'import.meta.dirname': '__dirname' },
      logLevel: 'warning',
    });
    const source = [
      ...creditsFor(metafile),
      '(function (module, require, __dirname) {\n',
      outputFiles[0].text,
      '})',
    ].join('');
    writeFileSync(`${folder}/src/cli/${module}.bundle`, source);
    writeFileSync(`${folder}/src/cli/${module}.bundle.cache`, compiled(source));
  }
}
