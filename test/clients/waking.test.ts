import { eventually, range, sleep } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { describeWith } from '../support/suites.js';
import { Stage, timesIn } from './stage.js';
import { terminals } from './terminal.js';

const WOKEN = 'for you cannot wait';

describeWith(['tmux'], 'an idle client in a terminal', () => {
  const service = sharedService();
  const open = terminals();

  const untilWakeable = ({ project }, name) =>
    eventually(async () => (await project.get(`agents/${name}`)).agent.activity === 'wakeable');

  it.each(['claude', 'codex', 'opencode'])(
    '%s is woken once by a burst, and answers',
    async (client) => {
      const stage = await Stage.of(client, service);
      const { project, driver } = stage;
      await stage.init(client);
      const terminal = await open(stage);
      const session = await terminal.ask();
      await untilWakeable(stage, session.name);
      let wokenWith;
      session.steps.push(
        ({ seen }) => (wokenWith = seen),
        driver.tool('get_inbox', {}),
        driver.tool('reply_message', { message_id: 2, body_md: 'On it.' }),
      );

      await project.send('peer', session.name, { subject: 'No hurry' });
      await sleep(3000);
      expect(wokenWith).toBeUndefined();
      for (const subject of ['Main is red', 'Still red'])
        await project.send('peer', session.name, { subject, importance: 'high' });
      await terminal.until(() => wokenWith);
      await terminal.until(
        async () => (await project.inbox('peer', { peek: true })).messages.length > 0,
      );
      await untilWakeable(stage, session.name);
      await sleep(3000);

      expect((await project.inbox('peer')).messages).toMatchObject([
        { sender_name: session.name, body_md: 'On it.' },
      ]);
      expect(wokenWith).toContain(`message #2 and 1 more ${WOKEN}`);
      expect(timesIn(session.seen, WOKEN)).toBe(1);

      await terminal.close();
      await eventually(async () => (await stage.agents())[0].status === 'ended', 60_000);
    },
  );

  it('stops two that only thank each other, and tells their people', async () => {
    const one = await Stage.of('claude', service);
    await one.init('claude', 'codex');
    const two = await one.joinedBy('codex');
    const { project } = one;
    const thanks = { subject: 'Thanks', thread_id: 'thanks', importance: 'high' };
    const [left, right] = await Promise.all(
      [one, two].map(async (stage) => {
        const terminal = await open(stage);
        const session = await terminal.ask();
        await untilWakeable(stage, session.name);
        return { terminal, session, tool: stage.driver.tool };
      }),
    );
    for (const [{ session, tool }, other] of [
      [left, right],
      [right, left],
    ]) {
      const send = tool('send_message', { ...thanks, to: [other.session.name] });
      session.steps.push(
        ...range(50).flatMap(() => [tool('get_inbox', {}), send, { text: 'Sent.' }]),
      );
    }
    const sent = async () => (await project.get('mail/thread/thanks')).messages.length;

    await project.send(right.session.name, left.session.name, thanks);
    await right.terminal.until(async () => (await sent()) >= 11);
    await sleep(10_000);

    expect(await sent()).toBe(11);
    for (const { terminal, session } of [left, right]) {
      expect(timesIn(session.seen, WOKEN)).toBe(5);
      expect(terminal.screen).toContain(`has woken ${session.name} 5 times`);
    }
  });
});
