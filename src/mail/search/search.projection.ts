import type { Projection } from '../../store/projection.js';
import { insertRows } from '../../store/sql.js';
import { MessageSent } from '../mail.events.js';
import { searchPieces } from './pieces.js';

export const searchProjection: Projection<MessageSent> = {
  name: 'search',
  tables: ['search_pieces'],
  handles: [MessageSent],
  apply(project_id, events) {
    const rows = events.flatMap(({ data, analysis }) => {
      const pieces = analysis?.pieces ?? searchPieces(project_id, data);
      return pieces.map((words, index) => ({
        project_id,
        message_id: data.id,
        piece: pieces.length > 1 ? index + 1 : 0,
        words,
      }));
    });
    return insertRows('search_pieces', rows);
  },
};
