import { git } from '../../git/git.ts';
import type { Issue } from '../../github/issues.ts';
import type { MutableJob } from '../../pipeline/ledger/job.ts';
import { isWriter } from '../../pipeline/people/reviews.ts';
import { isKind } from '../../schema/command.ts';
import { LABEL } from '../../schema/names.ts';
import { mayHoldCommand, parseCommand } from '../../schema/parse/command.ts';
import { readConfiguration } from '../configuration.ts';
import type { Pass } from '../context.ts';
import { handleCommand } from './commands.ts';
import { personOf } from './person.ts';

const START = { name: 'start', text: '' } as const;

export const isLabelled = ({ labels }: Issue) => labels.some((label) => label.toLowerCase() === LABEL);

/** Starts a job for an issue that asks for one: by a command in its body, by `trigger: all`, or by its label. */
export async function observeTriggers(pass: Pass, job: MutableJob, issue: Issue, isJustOpened: boolean): Promise<void> {
  const { ledger } = job;
  const isUnasked = () => !ledger.start && !ledger.heard.has('opening');
  if (isJustOpened && isUnasked() && (mayHoldCommand(issue.body) || pass.config.trigger === 'all')) {
    const person = await personOf(pass, issue.user);
    const written = isWriter(person) ? parseCommand(issue.body) : undefined;
    const opening = written && (isKind(written, 'starts') || written.name === 'invalid');
    const command = opening ? written : (await startsEveryIssue(pass, issue)) && START;
    if (command)
      await handleCommand(pass, job, { command, person, issue, source: 'opening', opening, at: issue.createdAt });
    // It is answered, since `/slipway status page for the app` may have been meant as a concept.
    else if (written && !isLabelled(issue))
      await handleCommand(pass, job, { command: written, person, issue, source: 'body' });
  }
  // Older journals call the label's one chance `label`. Now each labelling has its own.
  if (!isLabelled(issue) || !isUnasked() || ledger.heard.has('label')) return;
  const labelling = await pass.client.labelling(issue.number, LABEL);
  if (!labelling) return void pass.unsettled.add(issue.number);
  const { id, by, at } = labelling;
  await handleCommand(pass, job, {
    command: START,
    person: await personOf(pass, by),
    issue,
    source: `label:${id}`,
    at,
  });
}

/** Issues opened before `trigger: all` was set are not swept up by it. */
async function startsEveryIssue({ mirror, defaultHead, config }: Pass, { createdAt }: Issue): Promise<boolean> {
  if (config.trigger !== 'all') return false;
  const then = await git(['rev-list', '-1', '--first-parent', `--before=${createdAt}`, defaultHead], {
    cwd: mirror.dir,
  });
  return then.text() !== '' && (await readConfiguration(mirror, then.text())).config.trigger === 'all';
}
