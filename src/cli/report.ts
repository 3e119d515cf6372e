import { writeFile } from 'node:fs/promises';
import { Repository } from '../git/repository.ts';
import { fetchJournal } from '../host/fetch-journal.ts';
import { readJobs } from '../journal/jobs.ts';
import { Fact } from '../schema/fact.ts';
import { reportOf } from '../views/report/figures.ts';
import { reportPage } from '../views/report/page.ts';
import { terminalReport } from '../views/report/terminal.ts';

const NO_SUCH_JOB = 3;

/** `html` is the file to write the page to. */
export async function report(issue: number | undefined, { json, html }: { json?: boolean; html?: string }) {
  const figures = reportOf(await readJournals(issue));
  if (issue !== undefined && figures.jobs.length === 0) {
    console.error(`slipway: There is no job for issue #${issue}. \`slipway report\` lists the jobs there are.`);
    process.exitCode = NO_SUCH_JOB;
    return;
  }

  if (html) await writeFile(html, reportPage(figures));
  if (json) console.log(JSON.stringify(figures));
  else if (html) console.log(`Wrote ${html}. Open it in a browser.`);
  else if (figures.jobs.length > 0) console.log(terminalReport(figures));
  else console.log('There are no jobs yet. Open an issue with the `slipway` label to start one.');
}

async function readJournals(only: number | undefined) {
  const journal = await fetchJournal();
  if (!journal) return [];
  const repository = new Repository(journal.gitDir);
  const jobs = await readJobs(repository, journal.commit, only).finally(() => repository.objects.release());
  return jobs.map(({ issue, facts: written }) => {
    const facts = written.flatMap((fact) => Fact.safeParse(fact).data ?? []);
    if (facts.length < written.length) {
      console.error(
        `slipway: Some facts of #${issue} are in an unknown format and left out. Upgrade to the App's version.`,
      );
    }
    return { issue, facts };
  });
}
