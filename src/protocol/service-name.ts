/** The sender of the service's own notices. */
export const SERVICE_NAME = 'agent-mail';
