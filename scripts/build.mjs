// Builds aside, and then replaces the files of dist one by one: a service or a hook may be running from it.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildCli } from './build-cli.mjs';
import { buildDashboard } from './build-dashboard.mjs';

/** `ensure-built.mjs` takes its time for that of the build, so it is replaced last. */
const OPERATIONS = 'operations.json';

async function buildInto(folder) {
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--outDir', folder], {
    stdio: 'inherit',
  });
  await buildCli(folder);

  // Only what /docs needs is shipped: the whole package is ten times the size.
  for (const name of ['swagger-ui-bundle.js', 'swagger-ui.css', 'LICENSE', 'NOTICE'])
    cpSync(`node_modules/swagger-ui-dist/${name}`, `${folder}/public/docs/${name}`);
  cpSync('src/api/docs-page', `${folder}/public/docs`, { recursive: true });

  const load = (module) => import(pathToFileURL(`${folder}/src/${module}.js`));
  const { Catalogue } = await load('store/catalogue');
  const { MODULES } = await load('api/modules');
  const { describeOperations } = await load('api/describe-operations');
  const operations = describeOperations(new Catalogue(MODULES));
  await buildDashboard(`${folder}/public`, operations);
  // The command line reads the operations from these files, so that it need not load the service.
  const routes = JSON.stringify(operations, ['name', 'method', 'path', 'tool', 'actor']);
  writeFileSync(join(folder, 'routes.json'), routes);
  writeFileSync(join(folder, OPERATIONS), JSON.stringify(operations));
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));

function replaceDistWith(folder) {
  const built = new Set(filesIn(folder));
  for (const name of [...[...built].filter((each) => each !== OPERATIONS), OPERATIONS]) {
    mkdirSync(dirname(join('dist', name)), { recursive: true });
    renameSync(join(folder, name), join('dist', name));
  }
  for (const name of filesIn('dist')) if (!built.has(name)) rmSync(join('dist', name));
}

const aside = mkdtempSync('.build-');
try {
  await buildInto(aside);
  replaceDistWith(aside);
} finally {
  rmSync(aside, { recursive: true });
}
