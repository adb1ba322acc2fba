import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Stretch } from '../../files/files.answers.js';
import type { MessageHeader } from '../../mail/mail.answers.js';
import { SERVICE_NAME } from '../../protocol/service-name.js';
import { AgentLink, Link } from '../parts/link.js';
import { Path } from '../parts/paths.js';
import { Reason } from '../parts/reason.js';
import { Rows } from '../parts/rows.js';
import { fullTime } from '../parts/wording.js';
import type { History } from './history-query.js';
import { type Lane, lanesOf } from './lanes.rules.js';
import { percentOf, type Period, ticksOf } from './period.js';

/** How many presses of an arrow key cross the chart. */
const STEPS = 300;

function endingOf({ task_id, ended_by, forced, until }: Stretch): string {
  if (forced) return `released by force by ${forced.agent_name}, ${fullTime(until)}`;
  if (task_id && !ended_by) return 'until its task ends';
  return `${ended_by === 'transferred' ? 'handed off' : (ended_by ?? 'expires')} ${fullTime(until)}`;
}

function Bar({ stretch, period }: { stretch: Stretch; period: Period }): VNode {
  const { from, until, forced, reason, exclusive } = stretch;
  const left = percentOf(Date.parse(from), period);
  const width = percentOf(Date.parse(until), period) - left;
  return (
    <span
      class={['bar', !exclusive && 'shared', forced && 'forced'].filter(Boolean).join(' ')}
      style={{ left: `${left}%`, width: `${width}%` }}
      title={[reason, `from ${fullTime(from)}`, endingOf(stretch), forced?.reason]
        .filter(Boolean)
        .join('\n')}
    >
      {reason}
    </span>
  );
}

function Mark({ message, period }: { message: MessageHeader; period: Period }): VNode {
  const { id, thread_id, subject, importance, created_at } = message;
  return (
    <Link
      class={`mark ${importance}`}
      style={{ left: `${percentOf(Date.parse(created_at), period)}%` }}
      title={`${subject}\n${fullTime(created_at)}`}
      to={{ thread: thread_id, message: id }}
    />
  );
}

function LaneRow({ lane, period }: { lane: Lane; period: Period }): VNode {
  if (lane.path === undefined) {
    return (
      <li class="lane of-agent">
        {lane.agent === SERVICE_NAME ? <b>{lane.agent}</b> : <AgentLink name={lane.agent} />}
        <div class="track">
          {lane.messages.toReversed().map((message) => (
            <Mark key={message.id} message={message} period={period} />
          ))}
        </div>
      </li>
    );
  }
  const last = lane.stretches.reduce((a, b) => (a.until > b.until ? a : b));
  return (
    <li class="lane">
      <Path of={lane.path} />
      <div class="track">
        {lane.stretches.map((stretch) => (
          <Bar stretch={stretch} period={period} />
        ))}
      </div>
      {lane.stretches
        .filter(
          (stretch) =>
            stretch.forced ??
            (stretch === last && stretch.ended_by && stretch.ended_by !== 'renewed'),
        )
        .map((stretch) => (
          <p class={stretch.forced ? 'ending forcing' : 'ending'}>
            {endingOf(stretch)}
            <Reason text={stretch.forced?.reason} />
          </p>
        ))}
    </li>
  );
}

interface Props {
  history: History;
  moment?: number;
  onChoose: (moment: number) => void;
}

export function Chart({ history, moment, onChoose }: Props): VNode {
  const { span, period, filter, stretches, messages } = history;
  const timeAt = (share: number): number =>
    Math.round(period.start + share * (period.end - period.start));
  const position = percentOf(moment ?? period.end, period);

  const chooseClicked = ({ target, clientX }: MouseEvent): void => {
    const track = (target as Element).closest('.track, .mark');
    if (!track?.matches('.track')) return;
    const { left, width } = track.getBoundingClientRect();
    onChoose(timeAt((clientX - left) / width));
  };
  // Kept between moves of the cursor, which then redraw one line and not every bar.
  const lanes = useMemo(
    () => (
      <Rows
        items={lanesOf(stretches, messages, filter)}
        first={[100, 'lanes']}
        empty="Nothing to show in this period."
      >
        {(lane) => <LaneRow key={`${lane.agent} ${lane.path ?? ''}`} lane={lane} period={period} />}
      </Rows>
    ),
    [history],
  );
  const ticks = ticksOf(period, span).map(({ time, label }) => (
    <span class="tick-line" style={{ left: `${percentOf(time, period)}%` }}>
      <span>{label}</span>
    </span>
  ));
  return (
    <div class="chart" onClick={chooseClicked}>
      <div class="grid" aria-hidden="true">
        {ticks}
        {moment !== undefined && moment >= period.start && moment <= period.end && (
          <span class="cursor" style={{ left: `${position}%` }} />
        )}
      </div>
      <input
        type="range"
        aria-label="Moment"
        aria-valuetext={fullTime(moment ?? period.end)}
        max={STEPS}
        value={Math.round((position / 100) * STEPS)}
        onInput={(event) => onChoose(timeAt(event.currentTarget.valueAsNumber / STEPS))}
      />
      {lanes}
    </div>
  );
}
