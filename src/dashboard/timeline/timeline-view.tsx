import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { now } from '../data/clock.js';
import { usePathFilter } from '../data/path-filter.js';
import { useQuery } from '../data/use-query.js';
import { Link } from '../parts/link.js';
import { Filter, Loaded, Panel } from '../parts/panel.js';
import { fullTime, number } from '../parts/wording.js';
import { useFilterInAddress } from '../place/filter-in-address.js';
import { navigate, type Place, replaceRoute, route } from '../place/route.js';
import { Chart } from './chart.js';
import { type History, historyQuery, MOST_MARKS, MOST_STRETCHES } from './history-query.js';
import { MomentField } from './moment-field.js';
import { endAround, instant, type Period, spanOf, SPANS } from './period.js';
import { ReservationsAt } from './reservations-at.js';

/** The address and the list of reservations follow the cursor once it has rested this long. */
const SETTLE_MS = 150;

const endingAt = (time: number): Place => ({
  ...route.peek(),
  until: time < now.peek() ? instant(time) : undefined,
});

/** Zooming keeps the chosen moment where it is on the chart. */
function PeriodChoices({ shown, moment }: { shown?: Period; moment?: number }): VNode {
  const here = route.value;
  const span = spanOf(here);
  const end = shown?.end ?? now.peek();
  const zoomedTo = (length: number): Place =>
    moment ? endingAt(endAround(moment, length, shown)) : here;
  return (
    <nav class="choices" aria-label="Period">
      <Link to={endingAt(end - span.length / 2)}>← Earlier</Link>
      {SPANS.map(({ name, length }) => (
        <Link to={{ ...zoomedTo(length), span: name }} isCurrent={name === span.name}>
          {name}
        </Link>
      ))}
      {here.until && <Link to={endingAt(end + span.length / 2)}>Later →</Link>}
    </nav>
  );
}

const KEY = {
  bar: 'exclusive',
  'bar shared': 'shared',
  'bar forced': 'released by force',
  mark: 'message',
  'mark urgent': 'urgent',
};

function Legend({ hasMoreStretches, hasMoreMessages }: History): VNode {
  const cuts = [
    hasMoreStretches && `${number(MOST_STRETCHES)} reservations`,
    hasMoreMessages && `${MOST_MARKS} messages`,
  ].filter(Boolean);
  return (
    <p class="legend">
      {Object.entries(KEY).map(([look, meaning]) => (
        <span>
          <span class={look} /> {meaning}
        </span>
      ))}
      {cuts.length > 0 && <b>Only the newest {cuts.join(' and ')} of this period are drawn.</b>}
    </p>
  );
}

export function TimelineView(): VNode {
  const { at, until } = route.value;
  const span = spanOf(route.value);
  const [typed, setTyped] = useFilterInAddress();
  const filter = usePathFilter(typed);
  const result = useQuery(historyQuery(span, until, filter));
  const [moving, setMoving] = useState<number>();
  const end = result.data?.period.end;
  const moment = moving ?? (Date.parse(at ?? '') || undefined);
  const goTo = (time: number): void =>
    navigate({
      ...endingAt(endAround(time, span.length)),
      at: time < now.peek() ? instant(time) : undefined,
    });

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
    <div class="beside">
      <Panel
        title="Timeline"
        note={until && end && `until ${fullTime(end)}`}
        tools={
          <>
            <PeriodChoices shown={result.data?.period} moment={moment} />
            <MomentField moment={moment ?? end ?? now.peek()} onChoose={goTo} />
            <Filter label="Filter by agent or path" value={typed} onChange={setTyped} />
          </>
        }
      >
        <Loaded result={result}>
          {(history) => (
            <>
              <Chart history={history} moment={moment} onChoose={setMoving} />
              <Legend {...history} />
            </>
          )}
        </Loaded>
      </Panel>
      <ReservationsAt at={at} filter={filter} />
    </div>
  );
}
