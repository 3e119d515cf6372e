const KB = 1024;

/** Input past these is refused. */
export const LIMITS = {
  configBytes: 64 * KB,
  prdBytes: 256 * KB,
  contractBytes: 256 * KB,
  sprints: 24,
  criteria: 500,
  resultBytes: 100 * KB * KB,
  changedFiles: 5000,
  /** These are cut or capped, so that paid work is not lost over them. */
  answerCharacters: 8000,
  pendingItems: 50,
  costUsd: 10_000,
} as const;
