import { basename } from 'node:path';

export type FileKind = 'configuration' | 'contract' | 'plan' | 'prd' | 'record';

const PROSE = /\.(md|markdown|txt)$/i;

/** Whether a file of this name could be a PRD. */
export const isProse = (file: string) => PROSE.test(file);

const BY_NAME: [RegExp, FileKind][] = [
  [PROSE, 'prd'],
  [/^slipway\.ya?ml$/i, 'configuration'],
  [/^plan\.ya?ml$/i, 'plan'],
];

/** Goes by the text rather than its parse, so that a file with a syntax error is still told apart. */
const BY_KEY: [RegExp, FileKind][] = [
  [/^[ \t{]*["']?deliverables["']? *:/im, 'contract'],
  [/^(evaluator_)?verdict *:/im, 'record'],
  [/^[ \t{]*["']?sprint["']? *:/im, 'contract'],
  [/^["']?bump["']? *:/im, 'plan'],
];

/** What a file is meant to be, by its name or else its keys. */
export function kindOf(file: string, bytes: Uint8Array): FileKind {
  const name = basename(file);
  const text = new TextDecoder().decode(bytes);
  const match = BY_NAME.find(([pattern]) => pattern.test(name)) ?? BY_KEY.find(([pattern]) => pattern.test(text));
  return match?.[1] ?? (/^(sprint|contract)/i.test(name) ? 'contract' : 'configuration');
}
