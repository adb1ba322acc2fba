import type { Projection } from '../../store/projection.js';
import { insertRows } from '../../store/sql.js';
import { MessageSent } from '../mail.events.js';
import { searchPieces } from './pieces.js';

const prepared = new WeakMap<object, string[]>();

/** Hands over `searchPieces` of this very message, worked out before the project was locked. */
export function usePreparedPieces({ data }: MessageSent, pieces: string[]): void {
  prepared.set(data, pieces);
}

export const searchProjection: Projection<MessageSent> = {
  name: 'search',
  tables: ['search_pieces'],
  handles: [MessageSent],
  apply(project_id, events) {
    const rows = events.flatMap(({ data }) => {
      const pieces = prepared.get(data) ?? searchPieces(project_id, data);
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
