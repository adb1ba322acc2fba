import type * as service from '../../core/common.inputs.js';

/** Spelled again because its module would bring the server's validators into the page. */
export const SERVICE_NAME: typeof service.SERVICE_NAME = 'agent-mail';
