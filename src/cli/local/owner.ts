import { Octokit } from '@octokit/rest';
import { OWNER } from '../../local/state/state.ts';
import { pullOf, type Ledger } from '../../pipeline/ledger/ledger.ts';
import { isApprover } from '../../pipeline/people/reviews.ts';
import type { Config } from '../../schema/config.ts';
import { LABEL } from '../../schema/names.ts';
import { plain } from '../../views/text/escape.ts';
import type { LocalStack } from '../local-stack.ts';

const TITLE_CHARACTERS = 80;

/** Otherwise the first draft would be paid for, and no answer could pass its gate. */
export function requireApprover(config: Config): void {
  if (isApprover(config, { login: OWNER, permission: 'admin', isBot: false })) return;
  throw new Error(
    `Here you answer as "${OWNER}", whom gates.approvers leaves out. Commit its removal on a branch, and run this there.`,
  );
}

/** What the repository's owner does, through the same API as on GitHub. */
export function ownerOf({ standIn, repo: fullName }: LocalStack) {
  const { issues, pulls } = new Octokit({ baseUrl: standIn.url, auth: standIn.registration.tokens.owner }).rest;
  const [owner = '', repo = ''] = fullName.split('/');
  const pull = (ledger: Ledger) => ({ owner, repo, pull_number: pullOf(ledger)?.id ?? 0 });

  return {
    /** The issue that holds this concept, opened now if there is none. */
    async issueFor(concept: string) {
      const { data: opened } = await issues.listForRepo({ owner, repo, state: 'all', labels: LABEL, per_page: 100 });
      const known = opened.find(({ body, pull_request }) => body === concept && !pull_request);
      if (known) return { issue: known.number, isNew: false };
      const title = plain(concept, TITLE_CHARACTERS);
      const { data } = await issues.create({ owner, repo, title, body: concept, labels: [LABEL] });
      return { issue: data.number, isNew: true };
    },
    /** So that `issueFor` opens another. */
    withdraw: ({ issue }: Ledger) => issues.removeLabel({ owner, repo, issue_number: issue, name: LABEL }),
    comment: ({ issue }: Ledger, body: string) => issues.createComment({ owner, repo, issue_number: issue, body }),
    /** Approves the commit that was shown, whatever the branch holds by now. */
    approve: (ledger: Ledger) =>
      pulls.createReview({ ...pull(ledger), event: 'APPROVE', commit_id: ledger.head.commit }),
    merge: (ledger: Ledger) => pulls.merge({ ...pull(ledger), sha: ledger.head.commit }),
  };
}
