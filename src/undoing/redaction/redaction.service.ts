import { Injectable } from '@nestjs/common';
import { Operation } from '../../core/operation.js';
import { withWarnings } from '../../core/shapes.js';
import { findMessage, requireMessage } from '../../mail/messages.queries.js';
import type { Redacted } from '../../projects/projects.events.js';
import { invalidField } from '../../protocol/problem.js';
import type { ProjectCall } from '../../store/call.js';
import { Catalogue } from '../../store/catalogue.js';
import { Database } from '../../store/database.js';
import { Progress } from '../../store/progress.js';
import { Rebuilds } from '../../store/replay/rebuilds.js';
import { together } from '../../store/together.js';
import { Writer } from '../../store/writer.js';
import { findTasks } from '../../tasks/tasks.queries.js';
import { RedactAnswer } from '../undoing.answers.js';
import { RedactInput } from '../undoing.inputs.js';
import { MessageRedaction, namedIn, sourcesOf } from './message-redaction.rules.js';
import { TextRedaction, type Redaction } from './redaction.rules.js';
import { Rewrite } from './rewrite.js';
import { Search } from './search.js';

@Injectable()
export class RedactionService {
  constructor(
    private readonly database: Database,
    private readonly catalogue: Catalogue,
    private readonly rebuilds: Rebuilds,
    private readonly writer: Writer,
    private readonly progress: Progress,
  ) {}

  @Operation({
    name: 'redact_text',
    route: 'POST /api/admin/redact',
    description:
      'Replace a text, or one message with its copies and its source, with [redacted] in all that the project stores. It is all or nothing, and cannot be undone.',
    access: 'admin',
    input: RedactInput,
    answer: RedactAnswer,
  })
  async redactText(input: RedactInput, { project: { id } }: ProjectCall): Promise<RedactAnswer> {
    const redaction = await this.redactionFor(id, input);
    await this.rebuilds.untilDone(id);
    return this.progress.of('redacting', async (report) => {
      const search = new Search(id, redaction, report);
      // Writes wait only for the last look, at what they have added, and for the change itself.
      await search.look(this.database.apart);
      await search.look(this.database.apart);
      return this.writer.alone(id, async (tx, db) => {
        await search.look(db);
        await new Rewrite(db, id, this.catalogue, redaction, report).run(search);
        const events = search.seqs.length;
        const data = {
          reason: redaction.removeFrom(input.reason),
          message_id: input.message_id,
          events,
        };
        tx.record([{ type: 'project.redacted', agent_name: null, data } satisfies Redacted]);
        const { warnings, ...outcome } = redaction.outcome();
        return withWarnings({ events, ...outcome }, warnings);
      });
    });
  }

  private async redactionFor(
    projectId: number,
    { text, message_id }: RedactInput,
  ): Promise<Redaction> {
    if ((text === undefined) === (message_id === undefined))
      throw invalidField(
        'text',
        text === undefined
          ? 'text or message_id is required.'
          : 'text and message_id cannot be given together.',
        'Give text to take it out everywhere, or message_id for one whole message.',
      );
    return text === undefined ? this.ofMessage(projectId, message_id!) : new TextRedaction(text);
  }

  private async ofMessage(projectId: number, id: number): Promise<Redaction> {
    const { database } = this;
    const message = await requireMessage(database, projectId, id, 'message_id');
    const named = namedIn(message);
    const [tasks, messages] = await together([
      findTasks(database, projectId, named.tasks),
      together(named.messages.map((each) => findMessage(database, projectId, each))),
    ]);
    const found = messages.filter((each) => each !== undefined);
    return new MessageRedaction(message, sourcesOf(message, tasks, found));
  }
}
