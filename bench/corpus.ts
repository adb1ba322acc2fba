import { readdirSync, readFileSync } from 'node:fs';
import { range } from '../test/support/processes.js';
import { seededRandom } from '../test/support/random.js';

const NODE_TYPES = 'node_modules/@types/node';

/** The comments of Node's type definitions: technical English with identifiers, at its natural frequencies. */
const ENGLISH = readdirSync(NODE_TYPES)
  .filter((name) => name.endsWith('.d.ts'))
  .flatMap((name) => readFileSync(`${NODE_TYPES}/${name}`, 'utf8').match(/^\s*\* .*/gm) ?? [])
  .flatMap((line) => line.match(/\b[a-z]\w*/gi) ?? []);

const CHINESE =
  '认证 模块 已经 完成 测试 失败 请求 接口 数据库 缓存 文件 预留 释放 合并 分支 审查 修改 配置 日志 错误 用户 登录 会话 消息 线程 性能 部署 回滚 依赖 版本 的 了 在 和 需要 可以'.split(
    ' ',
  );

export const AGENTS = range(20).map((index) => `agent-${index}`);
export const random = seededRandom(1);

const words = (vocabulary, count) => range(count).map(() => random.pick(vocabulary));

/** English sentences in paragraphs, of exactly this many bytes. */
export function prose(bytes) {
  let text = '';
  while (text.length < bytes)
    text += `${range(4)
      .map(() => words(ENGLISH, 15).join(' '))
      .join('. ')}.\n\n`;
  return text.slice(0, bytes);
}

/** 80 words, from one of the twenty agents to two others. */
export function randomMail(language = 'English') {
  const [vocabulary, space] = language === 'English' ? [ENGLISH, ' '] : [CHINESE, ''];
  const [sender, step] = [random.below(20), 1 + random.below(9)];
  return {
    sender_name: AGENTS[sender],
    to: [1, 2].map((steps) => AGENTS[(sender + steps * step) % 20]),
    subject: words(vocabulary, 5).join(space),
    body_md: words(vocabulary, 75).join(space),
  };
}
