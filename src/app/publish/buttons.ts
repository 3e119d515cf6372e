import type { AppSettings } from '../../schema/app-settings.ts';
import type { CheckRun } from '../../schema/check-run.ts';

/** GitHub reports a press only by webhook, so an App that polls draws no buttons. */
export const withWorkingButtons = ({ webhookSecret }: AppSettings, check: CheckRun): CheckRun =>
  webhookSecret ? check : { ...check, buttons: [] };
