import { SERVICE_NAME } from '../../src/protocol/service-name.js';
import type { Message } from '../../src/mail/mail.answers.js';
import type { Client } from '../../test/support/client.js';
import { eventually } from '../../test/support/processes.js';
import { Past } from './past.js';
import { reportAll, type Work } from './reports.js';

const CHECKOUT_PLAN = `## Plan

Checkout moves to **payment intents**, so that a retry can never charge twice.

| Step | Owner |
| --- | --- |
| \`POST /checkout/intents\` | backend |
| The card form | frontend |

- [x] Add the intents table
- [ ] Return \`client_secret\` from \`src/checkout/intents.ts\`
- [ ] Confirm the intent in \`web/checkout/card-form.tsx\``;

const CHECKOUT_ANSWER = `The route is up on \`feature/intents\`. It answers:

\`\`\`json
{ "id": "pi_204", "client_secret": "…", "status": "requires_confirmation" }
\`\`\`

- [x] Return \`client_secret\` from \`src/checkout/intents.ts\``;

const LOCALE_REPORT = `结账页的文案已经翻译完成，请审阅 \`locales/zh-CN/checkout.json\`。

- 金额统一显示为 **¥1,280.00**
- “支付失败”的提示增加了重试说明
- [ ] 确认退款流程的用词`;

const AGENTS = [
  ['coordinator', 'Plan the checkout rewrite and split the work', 'claude-code', 'laptop', 'main'],
  ['backend', 'Payment intents API (SHOP-412)', 'codex', 'laptop', 'intents'],
  ['frontend', 'Card form and order summary', 'claude-code', 'laptop', 'card-form'],
  ['migrations', 'Backfill orders.payment_intent_id', 'gemini', 'build-1', 'backfill'],
  ['reviewer', 'Review open pull requests', 'claude-code', 'build-1', 'main'],
  ['tests', 'End-to-end tests for refunds', 'codex', 'build-1', 'refund-tests'],
  ['search', 'Typo tolerance in product search', 'cursor', 'build-2', 'typos'],
  ['localisation', '结账页面的中文翻译与校对', 'claude-code', 'build-2', 'zh-cn'],
  ['security', 'Audit webhook signatures', 'codex', 'build-2', 'webhooks'],
  ['release', 'Prepare 2.8.0 and its changelog', 'gemini', 'laptop', 'release-2.8'],
  ['docs', 'Document the refunds API', 'cursor', 'build-1', 'refund-docs'],
] as const;

type Name = (typeof AGENTS)[number][0];

function placeOf(name: Name): Pick<Work, 'host' | 'checkout' | 'branch'> {
  const [, , , host, branch] = AGENTS.find(([each]) => each === name)!;
  return { host, checkout: `/work/shop-${name}`, branch };
}

const work = (agent_name: Name, paths: string[], collisions?: Work['collisions']): Work => ({
  agent_name,
  paths,
  collisions,
  ...placeOf(agent_name),
});

const WORKS = [
  work('backend', [
    'src/checkout/intents.ts',
    'src/checkout/capture.ts',
    'src/routes.ts',
    'package.json',
  ]),
  work('frontend', ['web/checkout/card-form.tsx', 'locales/en/checkout.json', 'package.json']),
  work('security', ['src/webhooks/verify.ts', 'src/routes.ts'], { 'src/routes.ts': 'backend' }),
  work('search', ['src/search/rank.ts', 'src/search/index.ts', 'src/routes.ts']),
  work('localisation', ['locales/zh-CN/结账.json', 'locales/en/checkout.json']),
  work('migrations', ['db/schema.sql', 'db/migrations/0042-backfill.sql'], {
    'db/schema.sql': null,
  }),
];

function addTasks(past: Past): void {
  const add = past.task.bind(past, 'coordinator');
  add('Add the intents table', { state: 'done', agent_name: 'backend' });
  add('Upgrade the PDF library', { state: 'failed', agent_name: 'tests' });
  add('Offer payment by invoice', { state: 'cancelled' });
  add('Test partial refunds end to end', { agent_name: 'tests' });
  add('翻译退款流程的文案', { agent_name: 'localisation' });
  add('Show why a card was declined', {
    paths: ['web/checkout/errors/', 'locales/en/checkout.json'],
    body_md: 'Map each `decline_code` to a sentence that says what to do.',
    importance: 'high',
  });
  add('Review the refund tests', { to: 'reviewer', after: [4] });
}

/** An hour in the life of a web shop's repository. */
function lastHour(): Past {
  const past = new Past('/repos/shop', 58);
  for (const [name, task, program] of AGENTS) past.start(name, task, { program, ...placeOf(name) });
  past.pin(past.at(57).send('coordinator', [], 'Run npm test before you finish a task'));

  const plan = past
    .at(56)
    .send('coordinator', ['backend', 'frontend'], 'Checkout moves to payment intents', {
      thread_id: 'SHOP-412',
      cc: ['reviewer'],
      body_md: CHECKOUT_PLAN,
      ack_required: true,
    });
  past.at(55).ack(plan, 'backend');
  past.ack(plan, 'frontend');
  past.read(plan, 'reviewer');
  const schema = past.at(54).reserve('backend', 'db/schema.sql', 'Add the intents table');
  const guide = past.at(52).reserve('docs', 'docs/api/refunds.md', 'Describe partial refunds');
  const summary = past.at(50).reserve('frontend', 'web/checkout/summary.tsx', 'Show tax per line');
  past.at(47).reserve('search', 'src/search/', 'Trigram index and ranking', 120);
  past.at(41).release(schema);
  past.reserve('backend', 'src/checkout/**', 'Payment intents API', 75);
  past.at(38).reserve('migrations', 'db/schema.sql', 'Add payment_intent_id', 60);
  past.reserve('migrations', 'db/migrations/', 'Backfill in batches', 60);
  const docs = past.at(33).send('docs', ['reviewer'], 'Refunds guide is ready for review');
  past.release(guide);
  past.end('docs');
  past.at(31).read(docs, 'reviewer');
  // An import carries no presence: an agent was last seen when it last started.
  past.at(27).start('migrations', AGENTS[3][1]);
  past.send('migrations', ['coordinator'], 'Backfill is at 60%, no errors so far');
  past.at(26).reserve('localisation', 'locales/zh-CN/', '翻译结账页文案', 60);
  addTasks(past.at(25));
  past.at(24).force(summary, 'coordinator', 'The tax fix is urgent');
  past.reserve('frontend', 'web/checkout/card-form.tsx', 'Confirm the intent', 70);
  past.at(21).reserve('reviewer', 'src/refunds/', 'Reading for review', 45, false);
  past.at(19).reserve('tests', 'test/e2e/refunds.spec.ts', 'Partial refund cases', 60);
  const route = past.at(16).reply(plan, 'backend', CHECKOUT_ANSWER, { cc: ['frontend'] });
  past.at(15).read(route, 'frontend');
  past.read(route, 'coordinator');
  past.at(14).reserve('security', 'src/webhooks/*.ts', 'Constant-time comparison', 40);
  past.at(12).send('localisation', ['reviewer'], '结账页中文文案请审阅', {
    body_md: LOCALE_REPORT,
    ack_required: true,
  });
  past.at(9).send('search', ['reviewer'], 'Typo tolerance: results on the test catalogue');
  past.at(8).reserve('release', 'CHANGELOG.md', 'Notes for 2.8.0', 30);
  past
    .at(6)
    .reply(
      plan,
      'frontend',
      'The card form confirms intents now. Declined cards still need a message.',
      { cc: ['backend'] },
    );
  past.at(4).send('release', ['backend', 'frontend'], 'Code freeze for 2.8.0 in one hour', {
    importance: 'high',
    ack_required: true,
  });
  past.at(2).send('security', ['backend'], 'Webhook retries can charge a card twice', {
    importance: 'urgent',
    body_md:
      'A replayed `payment.succeeded` event creates a second charge in `src/checkout/capture.ts`.',
  });
  return past;
}

const isNotice = ({ sender_name, to }: Message): boolean =>
  sender_name === SERVICE_NAME && to[0] !== 'migrations';

async function landSome(shop: Client): Promise<void> {
  const [commit, candidate] = ['9b1e07c2a6d3', '3f2a9c41d07e'];
  for (const [agent_name, branch, end] of [
    ['docs', 'refunds-guide', { state: 'landed', candidate }],
    ['search', 'typo-tolerance', { state: 'conflict', files: ['src/search/rank.ts'] }],
  ] as const) {
    const { landing } = await shop.post('landings/join', {
      agent_name,
      branch,
      commit,
      target: 'main',
      host: 'laptop',
      clone: agent_name,
    });
    await shop.post('landings/end', { agent_name, landing_id: landing.id, ...end });
  }
  await shop.post('session/end', { agent_name: 'docs' });
}

/** Fills a demo project. One agent waits for a file, for five minutes or until the service stops. */
export async function fillShop(service: Client): Promise<Client> {
  const shop = await lastHour().importInto(service);
  const stillWorking = AGENTS.filter(([name]) => name !== 'migrations' && name !== 'docs');
  for (const [agent_name] of stillWorking) await shop.post('session/heartbeat', { agent_name });
  await reportAll(shop, WORKS);
  // The agents have seen the warnings.
  for (const { id: message_id, to } of (await shop.get('mail/messages')).messages.filter(isNotice))
    await shop.post('mail/read', { agent_name: to[0], message_id });
  for (const [agent_name] of stillWorking) {
    const activity = ['reviewer', 'coordinator'].includes(agent_name) ? 'at_prompt' : 'working';
    await shop.post('session/activity', { agent_name, activity });
  }
  await shop.post('session/activity', { agent_name: 'tests', activity: 'needs_person' });
  await landSome(shop);
  shop
    .tryReserve('backend', ['db/schema.sql'], { reason: 'Unique index on event ids', wait: 300 })
    .catch(() => {});
  await eventually(async () => (await shop.get('files/waiters')).waiters.length > 0);
  return shop;
}
