import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { buildDashboard } from './build-dashboard.mjs';

execFileSync(process.execPath, ['node_modules/@nestjs/cli/bin/nest.js', 'build'], {
  stdio: 'inherit',
});
await import('./build-cli.mjs');

// Only what /docs needs is shipped: the whole package is ten times the size.
for (const name of ['swagger-ui-bundle.js', 'swagger-ui.css', 'LICENSE', 'NOTICE']) {
  cpSync(`node_modules/swagger-ui-dist/${name}`, `dist/public/docs/${name}`);
}
cpSync('src/api/docs-page', 'dist/public/docs', { recursive: true });

const { Catalogue } = await import('../dist/src/store/catalogue.js');
const { MODULES } = await import('../dist/src/api/modules.js');
const { describeOperations } = await import('../dist/src/api/describe-operations.js');
const operations = describeOperations(new Catalogue(MODULES));

await buildDashboard('dist/public', operations);

// The command line reads the operations from this file, so that it need not load the service.
writeFileSync('dist/operations.json', JSON.stringify(operations));
