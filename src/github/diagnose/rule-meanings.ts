import { ok, warn, type DiagnosisOutcome } from '../../schema/diagnosis.ts';
import { BRANCH_PREFIX } from '../../schema/names.ts';
import type { BranchRule } from '../rules.ts';

/** What a rule means on the default branch, which Slipway only merges into, and on a job's, which it pushes to. */
export type Meaning = Record<'base' | 'job', DiagnosisOutcome>;

// GitHub does not show an App whether it may bypass a rule, so none of these is a failure.
const BYPASS = "Add the App to the ruleset's bypass list";
const EXEMPT = `${BYPASS}, or leave ${BRANCH_PREFIX}* out of the rule.`;

const everywhere = (outcome: DiagnosisOutcome): Meaning => ({ base: outcome, job: outcome });
const UNAFFECTED = ok('It does not affect Slipway.');
const NO_PUSH = warn("It refuses Slipway's pushes, so every job will be held.", EXEMPT);

/** A condition for merging. On a job's branch, no push could meet it. */
const beforeMerging = (base: DiagnosisOutcome): Meaning => ({ base, job: NO_PUSH });
const awaits = (what: string) =>
  beforeMerging(warn(`A finished job cannot merge without ${what}.`, "See that Slipway's pull requests get that."));

const onFiles = (what: string) =>
  everywhere(warn(`A job whose work has ${what} will be held.`, `Say so in the issue. Or: ${BYPASS}.`));

function onCommits(what: string, { parameters }: BranchRule): Meaning {
  const rule = `${what} ${conditionOf(parameters)}.`;
  return {
    base: warn(`${rule} If Slipway's do not comply, its pull requests cannot merge.`, `${BYPASS}, or widen the rule.`),
    job: warn(`${rule} If Slipway's do not comply, every job will be held.`, EXEMPT),
  };
}

const OPERATORS: Record<string, string> = { starts_with: 'start with', ends_with: 'end with', contains: 'contain' };

const conditionOf = ({ negate, operator, pattern }: BranchRule['parameters']) =>
  `must ${negate ? 'not ' : ''}${OPERATORS[String(operator)] ?? 'match'} ${JSON.stringify(pattern)}`;

export function meaningOf(rule: BranchRule): Meaning {
  const { type, parameters } = rule;
  switch (type) {
    case 'required_signatures':
      return everywhere(ok("Slipway makes its commits through GitHub's API, which signs them."));
    case 'merge_queue':
      return beforeMerging(ok('Slipway reports its check on queued commits, and `on-approval` joins the queue.'));
    case 'required_status_checks':
      return beforeMerging(
        parameters.strict_required_status_checks_policy
          ? ok('Slipway waits for checks, and brings its branch up to date when GitHub asks for that.')
          : ok('Slipway waits for the checks on its pull request.'),
      );
    case 'pull_request':
      return beforeMerging(ok('Slipway opens one. Any further approvals or resolved threads are up to people.'));
    case 'required_linear_history':
      return {
        base: ok('Merge by squash or rebase, as `on-approval` then does.'),
        job: warn('A job that has to merge the default branch will be held.', EXEMPT),
      };
    case 'non_fast_forward':
      return {
        base: UNAFFECTED,
        job: warn(
          'Records stay in the history, and a job will be held if CI that has secrets must wait for it.',
          EXEMPT,
        ),
      };
    case 'deletion':
      return { base: UNAFFECTED, job: warn("A finished job's branch is left behind.", EXEMPT) };
    case 'creation':
      return { base: UNAFFECTED, job: NO_PUSH };
    case 'update':
      return beforeMerging(warn('Only those who are exempt can merge.', `${BYPASS}, or merge as one of them.`));
    case 'required_deployments':
      return awaits(`a deployment to ${JSON.stringify(parameters.required_deployment_environments)}`);
    case 'workflows':
      return awaits('a pass from the required workflows');
    case 'code_scanning':
    case 'code_quality':
    case 'license_compliance_scanning':
      return awaits('a result from that scan');
    case 'commit_message_pattern':
      return onCommits('Commit messages', rule);
    case 'commit_author_email_pattern':
    case 'committer_email_pattern':
      return onCommits("Slipway commits as the App's bot, at users.noreply.github.com. Addresses", rule);
    case 'branch_name_pattern':
      return { base: UNAFFECTED, job: onCommits(`Jobs use ${BRANCH_PREFIX}<number>. Names`, rule).job };
    case 'file_path_restriction':
      return onFiles(`a path in ${JSON.stringify(parameters.restricted_file_paths)}`);
    case 'file_extension_restriction':
      return onFiles(`an extension in ${JSON.stringify(parameters.restricted_file_extensions)}`);
    case 'max_file_path_length':
      return onFiles(`a path of over ${Number(parameters.max_file_path_length)} characters`);
    case 'max_file_size':
      return onFiles(`a file of over ${Number(parameters.max_file_size)} MB`);
    case 'tag_name_pattern':
    case 'copilot_code_review':
      return everywhere(UNAFFECTED);
    default:
      return everywhere(
        warn('Slipway does not know this rule. It may block a push or a merge.', `If it does: ${BYPASS}.`),
      );
  }
}
