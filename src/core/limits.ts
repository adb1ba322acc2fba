const KiB = 1024;

export const LIMITS = {
  requestBytes: 2048 * KiB,
  bodyBytes: 256 * KiB,
  jsonDepth: 32,
  lineCharacters: 2000,
  labelCharacters: 200,
  nameCharacters: 64,
  pathBytes: 1024,
  pathAlternatives: 256,
  recipients: 500,
  pathsPerCall: 1000,
  idsPerCall: 1000,
  liveReservations: 50_000,
  agentIntricacy: 50_000,
  projectIntricacy: 150_000,
  listedReservationBytes: 16_384 * KiB,
  recipientsPerPage: 10_000,
  ttlSeconds: 604_800,
  waitSeconds: 300,
  pageSize: 200,
} as const;
