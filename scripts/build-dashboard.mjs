import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

function licenceOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} is bundled into the dashboard but has no licence file.`);
  return `${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
}

/** Bundles the page into `outdir`, with the licence of each library that went into it. */
export async function buildDashboard(outdir, operations) {
  const routes = operations.map(({ name, method, path }) => [name, { method, path }]);
  const { metafile } = await build({
    entryPoints: [
      { in: 'src/dashboard/main.tsx', out: 'dashboard' },
      { in: 'src/dashboard/styles/all.css', out: 'dashboard' },
      'src/dashboard/index.html',
      'src/dashboard/icon.svg',
    ],
    loader: { '.html': 'copy', '.svg': 'copy' },
    define: { ROUTES: JSON.stringify(Object.fromEntries(routes)) },
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome120', 'firefox124', 'safari17.4'],
    metafile: true,
    banner: { js: '/*! The licences of the bundled libraries are in dashboard-licences.txt. */' },
  });
  const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(PACKAGE_FOLDER) ?? []);
  const licences = [...new Set(folders)].sort().map(licenceOf);
  writeFileSync(join(outdir, 'dashboard-licences.txt'), licences.join(`\n${'-'.repeat(80)}\n\n`));
}
