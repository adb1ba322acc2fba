import { tsImport } from 'tsx/esm/api';

export default async function setUp() {
  const { startSharedServers } = await tsImport('./shared-servers.ts', import.meta.url);
  globalThis.stopSharedServers = await startSharedServers();
}
