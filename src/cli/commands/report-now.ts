import type { Caller } from '../../api/contract.js';
import { Reporter } from '../changes/reporter.js';
import { StandingReports } from '../changes/standing-reports.js';
import { UnattendedWork } from '../changes/unattended.js';
import { findCheckout } from '../checkout/checkout.js';
import { gapIn } from '../checkout/gaps.js';
import type { Project } from '../checkout/project.js';
import { readSettings } from '../checkout/settings.js';
import { isRunning } from '../session/background.js';
import { liveSessionsOf, rootsOf } from '../session/sessions.js';
import { isRefusal } from '../system/failure.js';

/** Reports a checkout once, as a watcher would. Gives what must be said about the report. */
export async function reportNow(
  project: Project,
  call: Caller,
  agent_name?: string,
): Promise<string[]> {
  const checkout = project.root ? findCheckout(project.root) : undefined;
  if (!checkout) return [gapIn(project) ?? []].flat();
  const settings = readSettings(project);
  if (!settings.report_changes) return ['This checkout reports nothing, as report_changes is off.'];
  const reports = new StandingReports(call);
  const reporter = new Reporter(checkout, project.name, reports);
  await reports.read();
  const snapshot = reporter.snapshot(settings);
  if (!snapshot)
    return [
      'A merge, rebase or other git command is under way, or nothing is committed yet. The last report stands.',
    ];
  try {
    const attended = rootsOf(liveSessionsOf(checkout).filter((each) => isRunning(each, 'watcher')));
    await reporter.report(snapshot, settings, { agent_name });
    await reports.read();
    await new UnattendedWork(project.name, reports).report(reporter, snapshot, attended);
    // Two that report at once have not seen each other.
    await reports.read();
    await reporter.report(snapshot, settings, { agent_name });
  } catch (error) {
    if (!isRefusal(error, 'forbidden')) throw error;
    return [`Nothing was reported. ${error.message}`];
  }
  return snapshot.caveat ? [snapshot.caveat] : [];
}
