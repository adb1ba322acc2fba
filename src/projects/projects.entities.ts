import { Column, Entity, PrimaryColumn } from 'typeorm';
import { ProjectKey } from '../store/columns.js';

/** The name that a project is shown under: its repository, or else its one path. */
@Entity('project_titles')
export class ProjectTitle {
  @ProjectKey() project_id!: number;
  @Column('text') name!: string;
  @Column('boolean') has_repo!: boolean;
}

/** A project as one of its names finds it. `is_repo` is that name's. */
export type ReachedProject = ProjectTitle & Pick<ProjectName, 'is_repo'>;

/** Every name that reaches a project. Two projects may share a path. */
@Entity('project_names')
export class ProjectName {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') name!: string;
  @Column('boolean') is_repo!: boolean;
}
