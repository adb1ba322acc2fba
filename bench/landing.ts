import { landingTeam } from '../test/cli/landing-team.js';
import { range } from '../test/support/processes.js';
import { startService } from '../test/support/service.js';
import { millisecondsOf } from './load.js';
import { reportRatio } from './report.js';

const [CLONES, CHECK_SECONDS] = [12, 12];

export async function landing() {
  const service = await startService();
  const names = range(CLONES).map((index) => `agent-${index}`);
  const team = await landingTeam(service, names, { seconds: CHECK_SECONDS });
  let round = 0;

  async function secondsOf(count) {
    const clones = names.slice(0, count).map((name) => team[name]);
    round++;
    for (const clone of clones)
      clone.commit({ [`uses/${clone.name}-${round}`]: 'total\n' }, `work-${round}`);
    return (
      (await millisecondsOf(() => Promise.all(clones.map((clone) => clone.ok('land'))))) / 1000
    );
  }

  const [one, all] = [await secondsOf(1), await secondsOf(CLONES)];
  // Without the candidates of those ahead, each waits for the one before it to land.
  team.origin.git('config', 'receive.hideRefs', 'refs/agent-mail');
  const inTurn = await secondsOf(CLONES);
  if (team.unchecked().length > 0)
    throw new Error('The target stood at a tree that had not passed.');
  reportRatio(`${CLONES} landings at once, against one`, '≤ 2×', [all, one], 's');
  reportRatio('The same, against a line that checks one at a time', '', [all, inTurn], 's');
}
