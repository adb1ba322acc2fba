import type { Projection } from '../../store/projection.js';
import { sql } from '../../store/sql.js';
import { insertRows } from '../../store/tables.js';
import { Pin } from '../mail.entities.js';
import { PIN_EVENTS, type PinEvent } from '../mail.events.js';

export const pinsProjection: Projection<PinEvent> = {
  name: 'pins',
  revision: 1,
  tables: [Pin],
  handles: PIN_EVENTS,
  apply(schema, project_id, events) {
    const pin = schema.table(Pin);
    return events.flatMap(({ type, data: { message_id } }) =>
      type === 'message.pinned'
        ? insertRows(pin, [{ project_id, message_id }], {})
        : sql`DELETE FROM ${pin} WHERE ${pin.project_id} = ${project_id} AND ${pin.message_id} = ${message_id}`,
    );
  },
};
