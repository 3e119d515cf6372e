import type { Tracked } from '../pipeline/ledger.ts';
import type { Finding } from '../schema/finding.ts';

/** A finding without its history: who owns it, and what they replied. */
export const plain = ({ id, severity, cause, title, detail, file, line }: Tracked): Finding => ({
  id,
  severity,
  cause,
  title,
  detail,
  file,
  line,
});
