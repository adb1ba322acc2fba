import type { Client } from '../../test/support/client.js';
import { range } from '../../test/support/processes.js';
import { Past } from './past.js';
import { reportAll } from './reports.js';

export const HOLDER = 'claude-code-payments-reconciliation-worker-on-build-server-07';
export const BLOCKED = '负责结账页面中文翻译与校对的第二个智能体';
const FOLDER = 'packages/payments-reconciliation/src/infrastructure/persistence/postgres';
export const FILE = `${FOLDER}/settlement-batch-repository.integration.test.ts`;
const CHINESE_FILE = '文档/产品需求/结账流程/第二阶段/支付失败时的提示文案与重试说明.md';

/** A project that is hard to lay out: long names and paths, Chinese, and a dozen checkouts. */
export async function fillAwkward(service: Client): Promise<Client> {
  const past = new Past('/home/builder/checkouts/platform/services/payments-reconciliation', 50);
  const names = [HOLDER, BLOCKED, ...range(10).map((n) => `worker-${n}`)];
  const places = names.map((agent_name, n) => ({
    agent_name,
    host: 'build-server-07.eu-west.internal',
    checkout: `/home/builder/worktrees/payments-reconciliation-${n}`,
    branch: n === 1 ? '功能/结账页面翻译' : `feature/PAY-${n}-retry-failed-settlement-batches`,
  }));
  for (const { agent_name, ...place } of places)
    past.start(agent_name, '对账批次失败后自动重试，并把结果写回结算表', place);
  past.at(45).send(HOLDER, [BLOCKED], '结算批次失败后是否应该自动重试，还是等待人工确认？', {
    thread_id: 'PAY-1',
    importance: 'urgent',
    ack_required: true,
    body_md: `请先看 \`${FILE}\`。\n\n- [ ] 确认重试次数`,
  });
  const forced = past.reserve(BLOCKED, CHINESE_FILE, '翻译');
  past.at(30).force(forced, HOLDER, '它已经二十分钟没有响应了，而发布在等这个文件');
  past.reserve(HOLDER, FILE, 'Rewrite the settlement batches so that a retry cannot book twice');
  past.reserve(HOLDER, CHINESE_FILE, '更新文案');
  past.task(HOLDER, '把结算批次的重试逻辑移到单独的模块里', { paths: [FILE], to: BLOCKED });
  past.task(BLOCKED, 'Reconcile the settlement batches of December', { agent_name: HOLDER });

  const project = await past.importInto(service);
  await reportAll(
    project,
    places.map((place, n) => ({
      ...place,
      paths: [n < 3 ? FILE : CHINESE_FILE, `${FOLDER}/part-${n}.ts`],
      collisions: n === 1 ? { [FILE]: HOLDER } : {},
    })),
  );
  await project.send(HOLDER, 'human', {
    subject: '可以把重试次数改成五次吗？',
    thread_id: 'PAY-1',
  });
  await project.tryReserve('worker-0', [CHINESE_FILE]);
  await project.reserve(BLOCKED, ['a.ts', FILE], { queue: true });
  return project;
}
