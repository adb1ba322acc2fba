import { Entity } from 'typeorm';
import { ProjectKey } from '../../store/columns.js';

/** A project that no call reaches any more, and whose rows are still being removed. */
@Entity('deletions')
export class Deletion {
  @ProjectKey() project_id!: number;
}
