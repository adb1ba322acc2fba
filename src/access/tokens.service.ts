import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { Operation } from '../core/operation.js';
import { Settings } from '../core/settings.js';
import { invalidField, Problem } from '../protocol/problem.js';
import type { Call, ProjectRef } from '../store/call.js';
import { Database } from '../store/database.js';
import { Authenticator, hashOf } from './authenticator.js';
import { NewTokenAnswer, RevokeAnswer, TokensAnswer } from './tokens.answers.js';
import { Token } from './tokens.entities.js';
import { NewTokenInput, RevokeInput, TokensInput } from './tokens.inputs.js';
import { describeTokens } from './tokens.queries.js';

type TokenCall = Call & { project?: ProjectRef };

@Injectable()
export class TokensService {
  constructor(
    private readonly database: Database,
    private readonly authenticator: Authenticator,
    private readonly settings: Settings,
  ) {}

  @Operation({
    name: 'create_token',
    route: 'POST /api/tokens',
    description:
      'Make a token, perhaps bound to a project or an agent, or read-only. It is shown once.',
    access: 'admin',
    input: NewTokenInput,
    answer: NewTokenAnswer,
  })
  async createToken(
    { agent_name, read_only, label }: NewTokenInput,
    { project }: TokenCall,
  ): Promise<NewTokenAnswer> {
    this.requireAuthentication();
    const token = `am_${randomBytes(32).toString('base64url')}`;
    const { identifiers } = await this.database.orm((orm) =>
      orm.insert(Token, {
        hash: hashOf(token),
        project_id: project?.id,
        agent_name,
        read_only,
        label,
      }),
    );
    return { id: (identifiers[0] as Token).id, token };
  }

  @Operation({
    name: 'list_tokens',
    route: 'GET /api/tokens',
    description: 'List the tokens, without their secrets.',
    access: 'admin',
    input: TokensInput,
    answer: TokensAnswer,
  })
  async listTokens(_input: TokensInput, { project }: TokenCall): Promise<TokensAnswer> {
    this.requireAuthentication();
    return { tokens: await describeTokens(this.database, { projectId: project?.id }) };
  }

  @Operation({
    name: 'revoke_token',
    route: 'POST /api/tokens/revoke',
    description:
      'Revoke a token on every instance within a second, its waiting calls and streams included.',
    access: 'admin',
    input: RevokeInput,
    answer: RevokeAnswer,
  })
  async revokeToken({ id }: RevokeInput): Promise<RevokeAnswer> {
    this.requireAuthentication();
    await this.database.orm((orm) =>
      orm.update(Token, { id, revoked_at: IsNull() }, { revoked_at: () => 'now()' }),
    );
    this.authenticator.forget();
    const [revoked] = await describeTokens(this.database, { id });
    if (!revoked) throw invalidField('id', `No token has the id ${id}.`, { action: 'find_token' });
    return revoked;
  }

  /** A token made while anyone can call would outlive that state, and let its maker in later. */
  private requireAuthentication(): void {
    if (this.settings.adminToken) return;
    throw new Problem('forbidden', 'Tokens mean nothing while authentication is off.', {
      hint: 'Start the service with AGENT_MAIL_ADMIN_TOKEN.',
    });
  }
}
