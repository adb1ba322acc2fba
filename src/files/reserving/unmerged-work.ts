import type { Sharer } from '../files.answers.js';
import type { Pattern } from '../patterns/pattern.js';

/** The module `changes` provides it, as that builds on this one. */
export abstract class UnmergedWork {
  /** What branches other than this agent's have changed in these paths. */
  abstract find(projectId: number, agentName: string, patterns: Pattern[]): Promise<Sharer[]>;
}
