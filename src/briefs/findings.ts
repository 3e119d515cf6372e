import type { TrackedFinding } from '../pipeline/ledger/ledger.ts';
import type { Finding } from '../schema/finding.ts';

/** A finding without its history: who owns it, and what they replied. */
export const withoutHistory = ({ id, severity, cause, title, detail, file, line }: TrackedFinding): Finding => ({
  id,
  severity,
  cause,
  title,
  detail,
  file,
  line,
});
