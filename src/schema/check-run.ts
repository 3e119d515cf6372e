export interface Annotation {
  path: string;
  line: number;
  level: 'failure' | 'warning' | 'notice';
  title: string;
  message: string;
}

export interface Button {
  label: string;
  description: string;
  identifier: string;
}

/** What a check run should show. */
export interface CheckRun {
  name: string;
  externalId?: string;
  /** Absent while in progress. Never `neutral` or `skipped`, which GitHub counts as passing. */
  conclusion?: 'success' | 'failure' | 'action_required' | 'cancelled';
  title: string;
  summary: string;
  text?: string;
  detailsUrl?: string;
  /** Only the first 50 are sent. */
  annotations?: Annotation[];
  buttons?: Button[];
}
