// The tests start the service hundreds of times. As one file, the built code loads in a third of the time.
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

/** Each built file still finds what lies beside it, such as the embedded database's worker. */
const inPlace = {
  name: 'in place',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
      if (!path.startsWith(resolve('dist'))) return undefined;
      const contents = readFileSync(path, 'utf8')
        .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path)))
        .replaceAll('import.meta.dirname', JSON.stringify(dirname(path)));
      return { contents };
    }),
};

/** Gives the path of a script that runs as `agent-mail` does. */
export async function bundleService(folder) {
  const outfile = join(folder, 'agent-mail.mjs');
  await build({
    stdin: {
      contents: `import { runProgram } from './dist/src/cli/commands/program.js';
        await runProgram(process.argv.slice(2));`,
      resolveDir: resolve('.'),
    },
    outfile,
    bundle: true,
    keepNames: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    // Nest and TypeORM look for these, and do without.
    external: ['@nestjs/microservices*', '@nestjs/websockets*', 'pg-native', 'expo-sqlite'],
    banner: {
      js: `const require = process.getBuiltinModule('node:module').createRequire(${JSON.stringify(resolve('package.json'))});`,
    },
    plugins: [inPlace],
    logLevel: 'error',
  });
  return outfile;
}
