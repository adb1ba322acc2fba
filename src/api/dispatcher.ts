import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import {
  countsAsPresence,
  requireAccess,
  requireOwnName,
  requireStillAuthorized,
} from '../access/permissions.rules.js';
import { RateLimiter } from '../access/rate-limiter.js';
import { agentNamed } from '../agents/agents.lookups.js';
import { Presence } from '../agents/presence.js';
import { entry } from '../common/collections.js';
import { nameKey } from '../common/text.js';
import { parseInput } from '../core/input.js';
import { Log } from '../core/log.js';
import { Metrics } from '../core/metrics.js';
import type { OperationDefinition, Principal } from '../core/operation.js';
import { takesProgram } from '../core/program-header.js';
import { ProjectsService } from '../projects/projects.service.js';
import { Problem } from '../protocol/problem.js';
import { startIfNew } from '../sessions/start-if-new.js';
import { Memory, type Confirming } from '../store/assumptions.js';
import type { Call, RetryKey } from '../store/call.js';
import { Rebuilds } from '../store/replay/rebuilds.js';
import { Writer } from '../store/writer.js';

/** What HTTP or MCP knows of a call. */
export interface IncomingCall extends Pick<Call, 'principal' | 'bytes' | 'upload'> {
  /** Asked for only by calls that wait, as making a signal is not free. */
  signal: () => AbortSignal;
  /** The value of `PROGRAM_HEADER`. */
  program?: string;
}

interface CommonInput extends Record<string, unknown> {
  project_path?: string;
  idempotency_key?: string;
  peek?: boolean;
  wait?: number;
}

const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('base64url');

/** The input is hashed after conversion, so a retry may be spelled differently, or come from another checkout. */
function retryKeyOf(
  { name, actor: field = '' }: OperationDefinition,
  input: CommonInput,
  actorKey: string,
  { agentName }: Principal,
): RetryKey | undefined {
  const { idempotency_key, project_path, ...rest } = input;
  if (idempotency_key === undefined) return undefined;
  // Absent fields are left out and the rest sorted, so that a later release hashes a call alike.
  const given = Object.entries(rest).filter(([key, value]) => value !== undefined && key !== field);
  // A token bound to one agent may read as another, but must not use up that one's keys.
  const boundTo = agentName === undefined ? actorKey : nameKey(agentName);
  return {
    key: digest([name, actorKey, idempotency_key, ...(boundTo === actorKey ? [] : [boundTo])]),
    inputHash: digest(given.sort(([a], [b]) => (a < b ? -1 : 1))),
  };
}

/** A call must not wait or stream in the wrong project, and an admin's may write without the lock. */
function confirmingOf({ access, streams }: OperationDefinition, { wait }: CommonInput): Confirming {
  if (access === 'write') return 'with the lock';
  return access === 'admin' || streams || wait ? 'beforehand' : 'with its reads';
}

/** The path that HTTP and MCP share: access, validation, the project, limits and retries. */
@Injectable()
export class Dispatcher {
  private readonly owners = new Map<OperationDefinition['owner'], object>();

  constructor(
    private readonly modules: ModuleRef,
    private readonly projects: ProjectsService,
    private readonly memory: Memory,
    private readonly presence: Presence,
    private readonly rateLimiter: RateLimiter,
    private readonly rebuilds: Rebuilds,
    private readonly writer: Writer,
    private readonly metrics: Metrics,
    private readonly log: Log,
  ) {}

  async dispatch(
    operation: OperationDefinition,
    raw: Record<string, unknown>,
    incoming: IncomingCall,
  ): Promise<unknown> {
    requireAccess(operation, incoming.principal);
    const { principal, bytes, upload, program } = incoming;
    const input = parseInput(operation.input, raw) as CommonInput;
    if (operation.actor && operation.access === 'write')
      input[operation.actor] ??= principal.agentName;
    const actor = operation.actor && (input[operation.actor] as string | undefined);
    requireOwnName(operation, principal, actor);
    const prelude =
      program && actor && takesProgram(operation) ? startIfNew(actor, program) : undefined;

    if (operation.access !== 'public') await this.rebuilds.untilEssentialsDone();
    let isCounted = false;
    return this.memory.assuming(confirmingOf(operation, input), async (assumptions) => {
      const project =
        input.project_path === undefined || operation.findsProject
          ? undefined
          : await this.projects.resolve(input.project_path, principal, assumptions);
      if (project) await this.rebuilds.untilDone(project.id, operation.name);
      const actorKey = nameKey(actor ?? '');
      if (operation.access === 'write' && !isCounted) {
        isCounted = true;
        this.rateLimiter.spend(`${project?.id ?? input.project_path} ${actorKey}`);
        if (project) this.writer.requireRoom(project.id);
      }
      const call = {
        principal,
        bytes,
        upload,
        project,
        assumptions,
        needs: actor ? [agentNamed(actor)] : [],
        prelude,
        retry: retryKeyOf(operation, input, actorKey, principal),
        gave: (field: string) => (raw[field] ?? null) !== null,
        get signal() {
          return incoming.signal();
        },
      };
      const onBehalf = operation.isUnattended ?? input.peek ?? false;
      const isPresent = project && actor && countsAsPresence(principal, actor, onBehalf);
      const handle = (): Promise<unknown> => this.handle(operation, input, call);
      return isPresent ? this.presence.during(project.id, actor, handle) : handle();
    });
  }

  /** Runs a whole call and counts it. Whatever goes wrong is thrown as a Problem. */
  async observe<T>(
    operation: OperationDefinition,
    work: () => Promise<T>,
    waits: () => boolean,
  ): Promise<T> {
    const startedAt = performance.now();
    let problem: Problem | undefined;
    try {
      return await work();
    } catch (error) {
      throw (problem = this.log.asProblem(operation.name, error));
    } finally {
      const status = problem?.status ?? 200;
      const ms = performance.now() - startedAt;
      this.metrics.requests.inc({ operation: operation.name, status });
      if (!waits()) this.metrics.latency.observe({ operation: operation.name }, ms / 1000);
      if (problem?.code === 'reservation_conflict' || problem?.code === 'deadlock')
        this.metrics.conflicts.inc();
      this.log.to[problem ? 'info' : 'debug'](
        { operation: operation.name, status, code: problem?.code, ms: Math.round(ms) },
        problem ? 'Refused' : 'Answered',
      );
    }
  }

  private async handle(
    operation: OperationDefinition,
    input: CommonInput,
    call: Call,
  ): Promise<unknown> {
    const owner = entry(this.owners, operation.owner, () =>
      this.modules.get(operation.owner, { strict: false }),
    );
    const answer = await operation.handler.call(owner, input, call as never);
    // A read whose token was revoked while it waited gets nothing.
    if (input.wait && operation.method === 'GET') requireStillAuthorized(call.signal);
    return answer;
  }
}
