import type { Projection } from '../store/projection.js';
import { insertRows, REPLACE } from '../store/tables.js';
import { LandingRecord } from './landings.entities.js';
import { LANDING_EVENTS, type LandingEvent } from './landings.events.js';

const CHANGING = ['state', 'base', 'candidate', 'published', 'files', 'detail', 'updated_at'];

export const landingsProjection: Projection<LandingEvent> = {
  name: 'landings',
  revision: 1,
  tables: [LandingRecord],
  handles: LANDING_EVENTS,
  numbered: LandingRecord,
  apply(schema, project_id, events) {
    const latest = new Map(
      events.map(({ data: { landing } }) => [landing.id, { ...landing, project_id }]),
    );
    const merges = Object.fromEntries(CHANGING.map((column) => [column, REPLACE]));
    return insertRows(schema.table(LandingRecord), [...latest.values()], merges);
  },
};
