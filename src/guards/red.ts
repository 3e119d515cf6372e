import type { Cause, Finding } from '../schema/finding.ts';

/** A finding's identity is its file and title, so a title must not change from one attempt to the next. */
export type Fault = Pick<Finding, 'title' | 'detail' | 'file' | 'line'> & {
  /** Who must mend it, if the file does not tell. */
  cause?: Cause;
};

export const red = (cause: Cause, fault: Fault): Finding => ({ severity: 'critical', cause, ...fault });
