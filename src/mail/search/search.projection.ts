import type { Projection } from '../../store/projection.js';
import { insertRows } from '../../store/tables.js';
import { SearchPiece } from '../mail.entities.js';
import { MessageSent } from '../mail.events.js';
import { searchPieces } from './pieces.js';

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
};
