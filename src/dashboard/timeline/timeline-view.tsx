import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { now } from '../data/clock.js';
import { useQuery } from '../data/use-query.js';
import { Link } from '../parts/link.js';
import { Filter, Loaded, Panel } from '../parts/panel.js';
import { fullTime, number } from '../parts/wording.js';
import { replaceRoute, route, type Place } from '../route.js';
import { Chart } from './chart.js';
import { historyQuery, MOST_MARKS, MOST_STRETCHES, type History } from './history-query.js';
import { ReservationsAt } from './reservations-at.js';
import { instant, spanOf, SPANS } from './period.js';

/** The address and the list of reservations follow the cursor once it has rested this long. */
const SETTLE_MS = 150;

function PeriodChoices({ end }: { end: number }): VNode {
  const here = route.value;
  const span = spanOf(here);
  const endingAt = (time: number): Place => ({
    ...here,
    until: time < now.peek() ? instant(time) : undefined,
  });
  return (
    <nav class="choices" aria-label="Period">
      <Link to={endingAt(end - span.length / 2)}>← Earlier</Link>
      {SPANS.map(({ name }) => (
        <Link to={{ ...here, span: name }} isCurrent={name === span.name}>
          {name}
        </Link>
      ))}
      {here.until && <Link to={endingAt(end + span.length / 2)}>Later →</Link>}
    </nav>
  );
}

function Legend({ hasMoreStretches, hasMoreMessages }: History): VNode {
  const cuts = [
    hasMoreStretches && `${number(MOST_STRETCHES)} reservations`,
    hasMoreMessages && `${MOST_MARKS} messages`,
  ].filter(Boolean);
  return (
    <p class="legend">
      <span class="bar" /> exclusive <span class="bar shared" /> shared <span class="mark" />{' '}
      message
      <span class="mark urgent" /> urgent
      {cuts.length > 0 && <b>Only the newest {cuts.join(' and ')} of this period are drawn.</b>}
    </p>
  );
}

export function TimelineView(): VNode {
  const { at, until } = route.value;
  const span = spanOf(route.value);
  const result = useQuery(historyQuery(span, until));
  const [filter, setFilter] = useState('');
  const [moving, setMoving] = useState<number>();
  const end = result.data?.period.end;

  useEffect(() => {
    if (moving === undefined) return;
    const timer = setTimeout(() => {
      // The period stops following the present, so that this address shows the same later.
      replaceRoute({ ...route.peek(), at: instant(moving), until: end && instant(end) });
      setMoving(undefined);
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [moving]);

  return (
    <div class="timeline">
      <Panel
        title="Timeline"
        note={until && end && `until ${fullTime(end)}`}
        tools={
          <>
            <PeriodChoices end={end ?? now.peek()} />
            <Filter label="Filter by agent or path" value={filter} onChange={setFilter} />
          </>
        }
      >
        <Loaded result={result}>
          {(history) => (
            <>
              <Chart
                history={history}
                filter={filter}
                moment={moving ?? (Date.parse(at ?? '') || undefined)}
                onChoose={setMoving}
              />
              <Legend {...history} />
            </>
          )}
        </Loaded>
      </Panel>
      <ReservationsAt at={at} filter={filter} />
    </div>
  );
}
