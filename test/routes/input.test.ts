import { outcomeOf } from '../support/client.js';
import { run } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

describeOnBothDatabases('input', (service) => {
  let project;
  beforeAll(async () => {
    project = await service().newProject('api', 'web');
  });
  const mail = (more) => ({
    project_path: project.path,
    sender_name: 'api',
    to: ['web'],
    subject: '认证 café',
    ...more,
  });
  const sendRaw = (body, headers) => project.fetch('mail/send', { method: 'POST', body, headers });

  it.each([
    ['UTF-8 with a BOM', (text) => Buffer.from(`\ufeff${text}`)],
    ['UTF-16LE with a BOM', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['UTF-16BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
    ['CRLF line ends', (text) => `${text.replaceAll('\n', '\r\n')}\r\n`],
  ])('saved as %s means the same', async (_, save) => {
    const { body } = await sendRaw(save(JSON.stringify(mail(), null, 2)), {
      'content-type': 'application/x-www-form-urlencoded',
    });
    expect(body.message.subject).toBe('认证 café');
  });

  it('saved as UTF-16 without a BOM is refused, and says what it lacks', async () => {
    for (const subject of ['Plain', '认证 café']) {
      const { status, text } = await sendRaw(
        Buffer.from(JSON.stringify(mail({ subject })), 'utf16le'),
      );
      expect([status, text]).toEqual([400, expect.stringMatching(/UTF-16 (needs its|with a) BOM/)]);
    }
  });

  it('takes strings for numbers, flags and lists, any letter case, and null for absent', async () => {
    const message = await project.send('API', 'Web', {
      importance: 'HIGH',
      ack_required: 'false',
      cc: null,
      body_md: null,
    });
    expect(message).toMatchObject({
      sender_name: 'api',
      to: ['web'],
      importance: 'high',
      ack_required: false,
      cc: [],
      body_md: '',
    });
    const [reservation] = await project.reserve('api', 'a.ts', {
      ttl_seconds: '60',
      exclusive: 'false',
    });
    expect([
      Date.parse(reservation.expires_at) - Date.parse(reservation.created_at),
      reservation.exclusive,
    ]).toEqual([60_000, false]);
  });

  it('keeps text byte for byte', async () => {
    const body_md = ` \t'); DROP TABLE x; --\r\n\\u0000 e\u0301 \u2028 😀 {"a"} \u001b[31m\n`;
    const { id } = await project.send('api', 'web', { body_md, subject: body_md });
    expect((await project.get(`mail/messages/${id}`)).message).toMatchObject({
      body_md,
      subject: body_md,
    });
  });

  it('takes a query string that curl sends unescaped', async () => {
    await project.send('api', 'web', { subject: '认证模块' });
    const { stdout } = await run('curl', [
      '-sS',
      `${project.url}/api/mail/search?project_path=${project.path}&query=认证模块`,
    ]);
    expect(JSON.parse(stdout).messages).toMatchObject([{ subject: '认证模块' }]);
  });

  it.each([
    ['an unknown field', { subjct: 'x' }, 400, /"?subject/],
    ['a missing field', { subject: undefined }, 400, /subject/],
    ['an empty list', { to: [] }, 400, /to/],
    ['a wrong choice', { importance: 'asap' }, 400, /low.*normal.*high.*urgent/],
    ['NUL', { body_md: 'a\0b' }, 400, /NUL/],
    ['a lone surrogate', { body_md: '\ud800' }, 400, /surrogate/],
    ['a bad name', { to: ['two words'] }, 400, /letters/],
    ["the service's name", { to: ['Agent-Mail'] }, 400, /reserved/],
    ['a name that a URL would swallow', { thread_id: '..' }, 400, /URL/],
    ['a relative project', { project_path: '.' }, 400, /absolute/],
    ['an unknown sender', { sender_name: 'apy' }, 404, /"api"/],
    ['an unknown project', { project_path: '/nowhere' }, 404, /session\/start/],
    ['an unknown thread', { thread_id: 'msg-999' }, 404, /msg-999/],
    ['a stranger, when strict', { to: ['web', 'nobody'], strict: true }, 404, /nobody/],
  ])('refuses %s by name, and stores nothing', async (_, change, status, explanation) => {
    const before = await project.events();
    const { body, headers, text } = await sendRaw(JSON.stringify(mail(change)));
    expect([body.status, headers.get('content-type')]).toEqual([
      status,
      expect.stringContaining('application/problem+json'),
    ]);
    expect(text.replaceAll('\\"', '"')).toMatch(explanation);
    expect(body.errors).toHaveLength(1);
    expect(await project.events()).toEqual(before);
  });

  it.each([
    ['broken JSON', '{"a": 1,\n}', /position|line 2/],
    ['bytes that are not UTF-8', Buffer.from('{"subject": "café"}', 'latin1'), /UTF-8/],
    ['a list', '[]', /object/],
    ['deep nesting', `{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, /32/],
  ])('refuses %s', async (_, body, explanation) => {
    expect((await sendRaw(body)).body).toMatchObject({
      status: 400,
      detail: expect.stringMatching(explanation),
    });
  });

  const names = (count) => Array.from({ length: count }, (_, index) => `n${index}`);
  it.each([
    [
      'mail/send',
      'body_md',
      256 * 1024,
      (size) => 'x '.repeat(size).slice(0, size),
      '413 too_large',
    ],
    ['mail/send', 'subject', 2000, (size) => '😀'.repeat(size)],
    ['mail/send', 'to', 500, names],
    ['mail/send', 'to', 64, (size) => '名'.repeat(size)],
    ['files/reserve', 'paths', 1000, names],
    ['files/reserve', 'paths', 1024, (size) => 'p'.repeat(size)],
    ['files/reserve', 'reason', 2000, (size) => 'r'.repeat(size)],
    ['files/reserve', 'ttl_seconds', 604_800, Number],
    ['files/reserve', 'wait', 300, Number],
  ])(
    'on %s takes %s up to %i and no further',
    async (route, field, limit, make, refusal = '400 invalid_request') => {
      const base = route === 'mail/send' ? mail() : { agent_name: 'api', paths: 'b.ts' };
      expect(outcomeOf(await project.tryPost(route, { ...base, [field]: make(limit) }))).toBe(
        '200',
      );
      const over = await project.tryPost(route, { ...base, [field]: make(limit + 1) });
      expect([outcomeOf(over), over.body.errors[0].field]).toEqual([
        refusal,
        expect.stringContaining(field),
      ]);
    },
  );

  it.each(['$value', '$property $target $constraint1', "$& $' $$"])(
    'quotes %s as it was sent',
    async (importance) => {
      const { body } = await project.trySend('api', 'web', { importance });
      expect(body.detail).toContain(`not "${importance}"`);
    },
  );

  it('gives advice that depends on the client as data too', async () => {
    expect((await project.trySend('apj', 'web')).body).toMatchObject({
      hint: expect.stringMatching(/^Did you mean "api"\? .*POST \/api\/session\/start/),
      next: { action: 'start_agent', suggestions: ['api'] },
    });
  });

  it('refuses a request over 2 MiB', async () => {
    expect(outcomeOf(await sendRaw(JSON.stringify(mail()) + ' '.repeat(2 ** 21)))).toBe(
      '413 too_large',
    );
  });

  it('refuses patterns that would take too long to compare', async () => {
    const costly = (end) =>
      names(200).map((name) => `**/${'{a,b}'.repeat(8)}${'*?'.repeat(60)}${name}${end}*/${end}*.x`);
    expect([
      (await project.tryReserve('api', costly('y').slice(0, 5))).body,
      (await project.tryReserve('web', costly('z'))).body,
    ]).toMatchObject([
      { status: 400, detail: expect.stringMatching(/too intricate to keep/) },
      { status: 400, detail: expect.stringMatching(/too intricate to compare/) },
    ]);
  });

  it('suggests the route that was meant', async () => {
    expect((await project.tryPost('mail/sned')).body).toMatchObject({
      code: 'unknown_route',
      hint: expect.stringContaining('/api/mail/send'),
    });
    expect((await project.tryGet('mail/send')).body.hint).toBe('Use POST /api/mail/send.');
  });
});
