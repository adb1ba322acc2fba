import { outcomeOf } from '../support/client.js';
import { openStream } from '../support/event-stream.js';
import { callOperation, OPERATIONS, sampleProject } from '../support/operations.js';
import { range, run } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeOnBothDatabases } from '../support/suites.js';

const ADMIN_ONLY = /^\/api\/(admin|tokens)/;

/** The status that each kind of token gets, written from the route alone. */
function expectedStatuses({ name, method, path }) {
  const isOpen = name === 'get_health';
  const isAdmin = ADMIN_ONLY.test(path);
  const writes = method === 'POST' && name !== 'check_files';
  const member = isAdmin ? 403 : 200;
  return {
    none: isOpen ? 200 : 401,
    revoked: isOpen ? 200 : 401,
    // The sample import is not an export.
    admin: name === 'import_project' ? 400 : 200,
    unbound: member,
    project: member,
    ownAgent: member,
    otherAgent: writes ? 403 : member,
    readOnly: writes ? 403 : member,
    otherProject:
      isOpen || ['list_projects', 'get_access'].includes(name)
        ? 200
        : isAdmin || name === 'start_session'
          ? 403
          : 404,
  };
}

describeOnBothDatabases(
  'with an admin token',
  (service) => {
    const tokenFor = async (client, more) => (await client.post('tokens', more)).token;
    let revoked;
    let elsewhere;
    beforeAll(async () => {
      const { id, token } = await service().post('tokens');
      await service().post('tokens/revoke', { id });
      revoked = token;
      elsewhere = await service().newProject('api');
    });

    const TOKENS = {
      none: () => undefined,
      revoked: () => revoked,
      admin: () => service().token,
      unbound: () => tokenFor(service()),
      project: (project) => tokenFor(project),
      ownAgent: (project) => tokenFor(project, { agent_name: 'API' }),
      otherAgent: (project) => tokenFor(project, { agent_name: 'web' }),
      readOnly: (project) => tokenFor(project, { read_only: true }),
      otherProject: () => tokenFor(elsewhere),
    };

    it.each(OPERATIONS)(
      '$name lets in the right tokens, and a refusal changes nothing',
      async (operation) => {
        const statuses = {};
        let project = await sampleProject(service());
        for (const [kind, makeToken] of Object.entries(TOKENS)) {
          const before = await project.events();
          statuses[kind] = (
            await callOperation(project.withToken(await makeToken(project)), operation)
          ).status;
          const isGone = (await project.tryGet('agents')).status === 404;
          const changed = isGone || (await project.events()).length > before.length;
          if (changed) expect([kind, statuses[kind]]).toEqual([kind, 200]);
          if (changed) project = await sampleProject(service());
        }
        expect(statuses).toEqual(expectedStatuses(operation));
      },
    );

    it("a token bound to one agent takes neither another's session nor its keys", async () => {
      const project = await service().newProject('web');
      await project.post('session/start', { agent_name: 'api', session_id: 'of-api' });
      const web = project.withToken(await tokenFor(project, { agent_name: 'web' }));
      for (const agent_name of ['web', undefined]) {
        const taken = await web.tryPost('session/start', { agent_name, session_id: 'of-api' });
        expect(outcomeOf(taken)).toBe('403 forbidden');
      }
      for (const agent_name of ['web', 'WEB'])
        await web.post('session/start', { agent_name, session_id: 'of-web' });
      expect((await project.get('agents', { session_id: 'of-api' })).agents).toMatchObject([
        { agent_name: 'api' },
      ]);

      await project.reserve('web', 'b.ts');
      for (const agent_name of ['api', undefined]) {
        const check = { agent_name, idempotency_key: 'k' };
        await web.post('files/check', { ...check, paths: 'a.ts' });
        expect(
          (await project.post('files/check', { ...check, paths: 'b.ts' })).conflicts,
        ).toHaveLength(1);
      }
    });

    it("a project's token learns nothing of other projects, and makes none", async () => {
      const project = await service().newProject('api');
      const bound = project.withToken(await tokenFor(project));
      expect((await bound.in(undefined).get('projects')).projects).toMatchObject([
        { name: project.path },
      ]);
      const [real, unreal] = await Promise.all(
        [elsewhere.path, `${elsewhere.path}x`].map((path) => bound.in(path).tryGet('agents')),
      );
      expect(unreal.text.replaceAll(`${elsewhere.path}x`, elsewhere.path)).toBe(real.text);
      for (const more of [{ project_path: '/new' }, { repo: 'example.com/acme/new' }])
        expect(outcomeOf(await bound.tryPost('session/start', more))).toBe('403 forbidden');
    });

    it('a read-only token makes no agent look active', async () => {
      const project = await service().newProject('api');
      const before = await project.get('agents');
      await project.withToken(await tokenFor(project, { read_only: true })).inbox('api');
      expect(await project.get('agents')).toEqual(before);
    });

    it('a token is shown once, and revoking it closes its stream', async () => {
      const project = await service().newProject('api');
      const { id, token } = await project.post('tokens', { label: 'laptop' });
      const listed = await project.tryGet('tokens');
      expect([listed.body.tokens[0].label, listed.text.includes(token)]).toEqual(['laptop', false]);
      const stream = await openStream(project.withToken(token));
      await service().post('tokens/revoke', { id });
      await stream.ended;
    });

    it.each(['/metrics', '/mcp', '/api/no-such-route'])('%s needs one too', async (route) => {
      expect(outcomeOf(await service().withToken(undefined).fetch(route))).toBe('401 unauthorized');
    });
  },
  { ADMIN_TOKEN: 'admin-token' },
);

describe('without an admin token', () => {
  let service;
  beforeAll(async () => {
    service = await startService({ ALLOWED_HOSTS: 'mail.test', RATE_LIMIT: 30 });
  });

  it.each([
    ['Origin: https://page.test', 403],
    ['Origin: null', 403],
    ['Origin: http://127.0.0.1:1', 403],
    ['Origin: OWN', 200],
    ['Origin: https://mail.test', 200],
    ['Host: page.test', 403],
    ['Host: localhost.page.test', 403],
    ['Host: MAIL.test:3847', 200],
    ['Host: [::1]:3847', 200],
  ])('"%s" gets %i', async (header, status) => {
    for (const route of ['/api/health', '/docs/', '/openapi.json']) {
      const { stdout } = await run('curl', [
        '-so',
        '/dev/null',
        '-w',
        '%{http_code}',
        '-H',
        header.replace('OWN', service.url),
        service.url + route,
      ]);
      expect(Number(stdout)).toBe(status);
    }
  });

  it('tokens cannot be made', async () => {
    expect(outcomeOf(await service.tryPost('tokens'))).toBe('403 forbidden');
  });

  it('a runaway agent is slowed, and others are not', async () => {
    const project = await service.newProject('api', 'web');
    const tries = await Promise.all(range(60).map(() => project.tryReserve('API', 'a.ts')));
    const slowed = tries.find(({ status }) => status !== 200);
    expect([outcomeOf(slowed), Number(slowed.headers.get('retry-after')) > 0]).toEqual([
      '429 rate_limited',
      true,
    ]);
    expect(outcomeOf(await project.tryReserve('web', 'b.ts'))).toBe('200');
  });
});
