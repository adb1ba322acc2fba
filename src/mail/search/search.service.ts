import { Injectable } from '@nestjs/common';
import { spellingOfFilter } from '../../agents/roster.js';
import { Operation } from '../../core/operation.js';
import type { ProjectCall } from '../../store/call.js';
import { Database } from '../../store/database.js';
import { PAGE_CHARACTERS, pageOfNames, recipientCount } from '../body-budget.js';
import { SearchAnswer } from '../mail.answers.js';
import { SearchInput } from '../mail.inputs.js';
import { findMessage, readLastMessageId } from '../messages.queries.js';
import { parseQuery } from './query-parser.js';
import { findMatches, readMatches, type Search } from './search.queries.js';
import { snippetOf } from './snippet.js';
import { compileQuery } from './tsquery.js';

const MATCHES_RANKED = 200;

@Injectable()
export class SearchService {
  constructor(private readonly database: Database) {}

  @Operation({
    name: 'search_messages',
    route: 'GET /api/mail/search',
    description:
      "Search the subjects and bodies of all the project's mail for words, paths, ticket ids or identifiers. Returns snippets; get_message has the whole text.",
    access: 'read',
    tool: true,
    input: SearchInput,
    answer: SearchAnswer,
  })
  async searchMessages(input: SearchInput, { project }: ProjectCall): Promise<SearchAnswer> {
    const database = this.database.apart;
    const filter = {
      ...input,
      from: await spellingOfFilter(database, project.id, input.from, 'from'),
      to: await spellingOfFilter(database, project.id, input.to, 'to'),
    };
    const terms = parseQuery(input.query);
    if (terms.length === 0) return { messages: [], has_more: false, approximate: false };

    const newest = await readLastMessageId(database, project.id);
    const through = Math.min(newest, (input.before_id ?? Infinity) - 1);
    const wanted = Math.max(input.limit + 1, input.sort === 'relevance' ? MATCHES_RANKED : 0);
    const exact: Search = {
      projectId: project.id,
      filter,
      query: compileQuery(terms, false),
    };
    let search = exact;
    let ids = await findMatches(database, exact, through, wanted);

    // Running out of pages is not the same as nothing matching.
    if (
      ids.length === 0 &&
      (through === newest || (await findMatches(database, exact, newest, 1)).length === 0)
    ) {
      search = { ...exact, query: compileQuery(terms, true) };
      if (search.query.ranking !== exact.query.ranking)
        ids = await findMatches(database, search, through, wanted);
    }
    const messages = await this.present(search, ids, input);
    return {
      messages,
      has_more: ids.length > messages.length,
      approximate: search !== exact && ids.length > 0,
    };
  }

  private async present(
    { projectId, query }: Search,
    ids: number[],
    { sort, limit }: SearchInput,
  ): Promise<SearchAnswer['messages']> {
    if (ids.length === 0) return [];
    const matches = await readMatches(
      this.database.large.lists,
      projectId,
      ids,
      sort === 'relevance' ? query.ranking : '',
      limit,
    );
    const messages: SearchAnswer['messages'] = [];
    for (const { body_md, ...header } of pageOfNames(matches, limit, recipientCount).page) {
      // Long bodies are read one at a time, so that a page of them cannot fill memory.
      const whole =
        body_md.length > PAGE_CHARACTERS
          ? (await findMessage(this.database.large.lists, projectId, header.id))!
          : { subject: header.subject, body_md };
      // Copied, as a slice of a string keeps all of it alive.
      messages.push({ ...header, ...structuredClone(snippetOf(whole, query.sought)) });
    }
    return messages;
  }
}
