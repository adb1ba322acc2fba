export const CLIENT_NAMES = ['claude', 'codex', 'gemini', 'cursor', 'vscode'] as const;

export type ClientName = (typeof CLIENT_NAMES)[number];
