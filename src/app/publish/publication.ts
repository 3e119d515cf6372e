import { holdsFor, isInDoubt } from '../../pipeline/ledger/waits.ts';
import { desired, type Effect } from '../../pipeline/output/effects.ts';
import type { AdvanceResult } from '../../pipeline/steps/advance.ts';
import { progressOf } from '../../pipeline/steps/progress.ts';
import type { ViewContext } from '../../views/context.ts';
import type { Pass } from '../context.ts';
import type { LoadedJob } from '../open-jobs.ts';

/** All that is done for a job whose journal is in doubt: people are told, and answered. */
const SAFE: Effect['kind'][] = ['call', 'notice', 'reaction', 'notify'];

/** What GitHub will be told about a job, once its facts are in the journal. */
export interface Publication {
  job: LoadedJob;
  context: ViewContext;
  effects: Map<string, Effect>;
  /** A job is loaded in every pass until nothing more is owed to it or by it. */
  staysOpen: boolean;
}

export function publicationOf(pass: Pass, job: LoadedJob, advanced: AdvanceResult): Publication {
  const { ledger, config, now, unsaved } = job;
  const progress = unsaved.some(({ type }) => type === 'ordered') ? progressOf(job) : advanced.progress;
  const context = { ledger, config, now, progress, repoUrl: pass.client.info.url };
  const effects = pendingEffectsOf(pass, context);
  const owed = ledger.open.size + effects.size + progress.steps.length + holdsFor(ledger, 'journal').length;
  return { job, context, effects, staysOpen: (ledger.start !== undefined && !ledger.end) || owed > 0 };
}

/** The effects that a job still owes, with one notification per configured channel. */
function pendingEffectsOf({ settings, unsettled }: Pass, context: ViewContext): Map<string, Effect> {
  const { ledger, progress } = context;
  const isDoubted = isInDoubt(ledger);
  const isRefused = holdsFor(ledger, 'fault').length > 0;
  const effects = new Map<string, Effect>();
  for (const [key, effect] of desired(context, progress)) {
    if (isDoubted && !SAFE.includes(effect.kind)) continue;
    if (isRefused && (effect.kind === 'pull' || effect.kind === 'gate')) continue;
    if (effect.kind === 'merge' && unsettled.has(ledger.issue)) continue;
    if (effect.kind !== 'notify') effects.set(key, effect);
    else for (const channel of settings.notifyUrls.keys()) effects.set(`${key}:${channel}`, { ...effect, channel });
  }
  for (const key of effects.keys()) if (ledger.published.has(key)) effects.delete(key);
  return effects;
}
