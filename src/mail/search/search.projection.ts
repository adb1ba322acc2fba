import { pageByPage, type Projection } from '../../store/projection.js';
import { sql } from '../../store/sql.js';
import { insertRows, REAL_TABLES, tableOf } from '../../store/tables.js';
import { SearchPiece } from '../mail.entities.js';
import { MessageSent } from '../mail.events.js';
import { searchPieces } from './pieces.js';

const piece = tableOf(SearchPiece);

export const searchProjection: Projection<MessageSent> = {
  name: 'search',
  revision: 2,
  onlyReadBy: ['search_messages'],
  tables: [SearchPiece],
  handles: [MessageSent],
  apply(schema, project_id, events) {
    const rows = events.flatMap(({ data, analysis }) => {
      const pieces = analysis?.pieces ?? searchPieces(project_id, data);
      return pieces.map((words, index) => ({
        project_id,
        message_id: data.id,
        piece: pieces.length > 1 ? index + 1 : 0,
        words,
      }));
    });
    return insertRows(schema.table(SearchPiece), rows);
  },
  amend: pageByPage((projectId, events) => [
    sql`
      DELETE FROM ${piece}
      WHERE ${piece.project_id} = ${projectId} AND ${piece.message_id} = ANY(${events.map(({ data }) => data.id)})`,
    ...searchProjection.apply(REAL_TABLES, projectId, events),
  ]),
};
