import { record } from '../../pipeline/ledger/job.ts';
import { hold } from '../../pipeline/ledger/waits.ts';
import { REQUIRED_CHECK } from '../../schema/names.ts';
import type { Pass, RepoContext } from '../context.ts';
import type { LoadedJob } from '../open-jobs.ts';
import { branchRefOf } from './branch.ts';

/** A check's `external_id` names its job, and for the required check, how long the journal was. */
export const externalIdOf = (issue: number, what: number | string) => `${issue}/${what}`;

export async function requiredCheckOn({ client, identity }: RepoContext, commit: string) {
  return (await client.checkRuns(commit, REQUIRED_CHECK)).find(({ appId }) => appId === identity.id);
}

const DETAILS = {
  forged: 'It holds a fact that this App did not sign, or the key that signed it is gone.',
  rewound: 'It is shorter than it once was.',
};

/** Holds a job whose journal was forged or rewound. */
export async function observeIntegrity(pass: Pass, job: LoadedJob): Promise<void> {
  const { integrity } = job.history;
  if (job.unsaved.some(({ type }) => type === 'accepted')) return;
  const isRewound = integrity === 'rewound' || (job.isFresh && (await wasLonger(pass, job)));
  const detail = integrity === 'forged' ? DETAILS.forged : isRewound ? DETAILS.rewound : undefined;
  if (detail) record(job, ...hold(job.ledger, { rule: 'journal', detail }));
}

async function wasLonger(pass: Pass, job: LoadedJob): Promise<boolean> {
  const head = pass.refs.get(branchRefOf(job));
  if (!head) return false;
  const [issue, seq] = ((await requiredCheckOn(pass, head))?.externalId ?? '').split('/').map(Number);
  return issue === job.ledger.issue && seq !== undefined && seq > job.history.facts.length;
}
