import { Injectable } from '@nestjs/common';
import { NoInput } from '../core/common.inputs.js';
import { Operation } from '../core/operation.js';
import type { Call } from '../store/call.js';
import { AccessAnswer } from './access.answers.js';

@Injectable()
export class AccessService {
  @Operation({
    name: 'get_access',
    route: 'GET /api/access',
    description: 'Ask what your token allows. While authentication is off, everyone is the admin.',
    access: 'read',
    input: NoInput,
    answer: AccessAnswer,
  })
  getAccess(_input: NoInput, { principal }: Call): Promise<AccessAnswer> {
    const { admin, readOnly: read_only, agentName = null } = principal;
    return Promise.resolve({ admin, read_only, agent_name: agentName });
  }
}
