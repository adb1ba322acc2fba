import { Injectable } from '@nestjs/common';
import { Type, type Static } from '@sinclair/typebox';
import { NoInput } from '../../core/common.inputs.js';
import { Operation } from '../../core/operation.js';
import { Answer, OneOf, withWarnings } from '../../core/shapes.js';
import { unavailable } from '../../protocol/problem.js';
import { VERSION } from '../../protocol/version.js';
import { DatabaseCheck } from '../../store/database-check.js';
import { Database } from '../../store/database.js';
import { Progress } from '../../store/progress.js';
import { describeProgress, Rebuilds } from '../../store/replay/rebuilds.js';

const PATIENCE_MS = 3000;

const SILENCE = {
  postgres: 'The database is not answering.',
  embedded: 'The embedded database is busy with one long call, such as an import or a rebuild.',
};

const Health = Answer({
  status: OneOf(['ok']),
  service: OneOf(['agent-mail']),
  version: Type.String(),
  database: OneOf(['embedded', 'postgres']),
});

@Injectable()
export class HealthService {
  constructor(
    private readonly database: Database,
    private readonly check: DatabaseCheck,
    private readonly rebuilds: Rebuilds,
    private readonly progress: Progress,
  ) {}

  @Operation({
    name: 'get_health',
    route: 'GET /api/health',
    description:
      'Ask whether the service can work; 503, with the cause, if its database is away or refuses writes.',
    access: 'public',
    input: NoInput,
    answer: Health,
  })
  async getHealth(): Promise<Static<typeof Health>> {
    await new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => reject(unavailable(SILENCE[this.database.kind])), PATIENCE_MS);
      void this.check
        .run()
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
    const { pending } = this.rebuilds;
    return withWarnings(
      { status: 'ok', service: 'agent-mail', version: VERSION, database: this.database.kind },
      [
        ...(pending.length > 0 ? [{ code: 'rebuilding', detail: describeProgress(pending) }] : []),
        ...this.progress.warnings,
      ],
    );
  }
}
