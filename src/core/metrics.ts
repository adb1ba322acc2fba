import { Injectable } from '@nestjs/common';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** Labels come from fixed sets (operations, statuses), never from a caller's text. */
@Injectable()
export class Metrics {
  readonly registry = new Registry();

  readonly requests = new Counter({
    name: 'agent_mail_requests_total',
    help: 'Calls answered, by operation and status.',
    labelNames: ['operation', 'status'],
    registers: [this.registry],
  });

  readonly latency = new Histogram({
    name: 'agent_mail_request_duration_seconds',
    help: 'Time to answer a call that does not wait, by operation.',
    labelNames: ['operation'],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5],
    registers: [this.registry],
  });

  readonly batchSize = new Histogram({
    name: 'agent_mail_batch_size',
    help: 'Commands committed in one transaction.',
    buckets: [1, 2, 4, 8, 16, 32, 64, 128, 256],
    registers: [this.registry],
  });

  readonly conflicts = new Counter({
    name: 'agent_mail_conflicts_total',
    help: 'Calls refused with reservation_conflict or deadlock.',
    registers: [this.registry],
  });

  /** A gauge that is read when metrics are scraped. */
  observe(name: string, help: string, read: () => number): void {
    new Gauge({
      name: `agent_mail_${name}`,
      help,
      registers: [this.registry],
      collect() {
        this.set(read());
      },
    });
  }
}
