import { Injectable } from '@nestjs/common';
import { Type, type Static } from '@sinclair/typebox';
import { NoInput } from '../core/common.inputs.js';
import { Operation } from '../core/operation.js';
import { unavailable } from '../core/problem.js';
import { Answer, OneOf } from '../core/shapes.js';
import { VERSION } from '../core/version.js';
import { Database } from '../store/database.js';

const PATIENCE_MS = 3000;

const Health = Answer({
  status: OneOf(['ok']),
  service: OneOf(['agent-mail']),
  version: Type.String(),
  database: OneOf(['embedded', 'postgres']),
});

@Injectable()
export class HealthService {
  constructor(private readonly database: Database) {}

  @Operation({
    name: 'get_health',
    route: 'GET /api/health',
    description: 'Ask whether the service and its database answer; 503 if the database does not.',
    access: 'public',
    input: NoInput,
    answer: Health,
  })
  async health(): Promise<Static<typeof Health>> {
    await new Promise<void>((resolve, reject) => {
      const timer = setTimeout(
        () => reject(unavailable('The database is not answering.')),
        PATIENCE_MS,
      );
      void this.database
        .check()
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
    return { status: 'ok', service: 'agent-mail', version: VERSION, database: this.database.kind };
  }
}
