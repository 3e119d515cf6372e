import { posix } from 'node:path';
import type { Issue } from '../../github/issues.ts';
import { holdsCode } from '../../guards/paths.ts';
import { redactSecrets } from '../../guards/secrets.ts';
import { record, type MutableJob } from '../../pipeline/ledger/job.ts';
import { planInputs } from '../../pipeline/tasks/plan.ts';
import { prdInputs } from '../../pipeline/tasks/prd.ts';
import type { CommandThat } from '../../schema/command.ts';
import type { Plan } from '../../schema/contract.ts';
import { LIMITS } from '../../schema/limits.ts';
import type { Notice } from '../../schema/notice.ts';
import { isIntricate } from '../../schema/parse/intricacy.ts';
import { intakeRoute, namedFiles, visibleText } from '../../schema/parse/issue.ts';
import { parsePrd } from '../../schema/parse/prd.ts';
import { refuse } from '../../schema/parse/text.ts';
import type { Parsed } from '../../schema/problem.ts';
import { ROUTES, type Route } from '../../schema/route.ts';
import type { Pass } from '../context.ts';
import { readContracts, type Written } from './contracts.ts';
import { keepImages } from './images.ts';
import { readRunFigures } from './run-figures.ts';
import { readStyle } from './style.ts';

type Starting = CommandThat<'starts'>;

/** Starts a job, and says what it left out, or else why not. Nothing is journalled until all that it names has been read. */
export async function start(
  pass: Pass,
  job: MutableJob,
  issue: Pick<Issue, 'title' | 'body'>,
  command: Starting,
  by: string,
  comment?: number,
) {
  const { mirror, defaultHead, client } = pass;
  const title = await redactSecrets(visibleText(issue.title).trim());
  const said = 'text' in command ? command.text : '';
  const body = visibleText(issue.body)
    .replace(/^\s*\/slipway(\s+(start|prd|docs|plan)\b)?/i, '')
    .trim();
  const typed = [body, body.includes(said) ? '' : said].filter(Boolean).join('\n\n') || title;
  if ([issue.body, typed].some(isIntricate)) return { about: 'refusal', why: 'too-intricate' } satisfies Notice;
  // The journal keeps it for good, and push protection would refuse that.
  const text = await redactSecrets(typed);

  const material = await readMaterial(pass, command, text);
  if (!material.ok) return { about: 'problems', problems: material.problems } satisfies Notice;

  const files = [...(await mirror.snapshot(defaultHead)).files.keys()];

  const route = command.name === 'start' ? intakeRoute({ text, hasCode: holdsCode(files) }) : command.name;
  const { images, leftOut } = await keepImages(pass, text, job.ledger.issue, comment);
  record(job, {
    type: 'started',
    by,
    title,
    text,
    route,
    chosen: command.name !== 'start',
    baseBranch: client.info.defaultBranch,
    commit: defaultHead,
    code: await mirror.codeTreeOf(defaultHead),
    sources: namedFiles(text, files),
    images,
    style: await readStyle(pass),
    figures: await readRunFigures(pass),
  });
  adopt(job, route, material.value);
  return leftOut.length > 0 ? ({ about: 'images-left-out', images: leftOut } satisfies Notice) : undefined;
}

/** `/slipway prd` and `/slipway plan` override intake's route, until a plan has been approved. */
export async function reroute(pass: Pass, job: MutableJob, command: Starting, by: string): Promise<Notice | undefined> {
  const { start: started, route, plan } = job.ledger;
  const { name } = command;
  const isOverride = name !== 'start' && route && [name, route].every((each) => ROUTES[each].contracts === 'planned');
  const isSame = name === route && !('path' in command && command.path);
  if (!started || !isOverride || isSame || plan) return { about: 'refusal', why: 'already-started' };

  const material = await readMaterial(pass, command, started.text);
  if (!material.ok) return { about: 'problems', problems: material.problems };
  record(job, { type: 'rerouted', route: name }, { type: 'reset', by });
  adopt(job, name, material.value);
  return undefined;
}

interface Material {
  prd: string;
  written?: Written;
}

async function readMaterial(pass: Pass, command: Starting, text: string): Promise<Parsed<Material>> {
  const path = 'path' in command && command.path ? posix.join('/', command.path).replace(/^\/|\/$/g, '') : undefined;
  const file = command.name !== 'start' && ROUTES[command.name].contracts === 'planned' ? path : undefined;
  const bytes = file ? await pass.mirror.read(pass.defaultHead, file, LIMITS.prdBytes) : Buffer.from(text);
  const prd = bytes ? parsePrd(file ?? 'the issue', bytes) : refuse(file ?? '', 'There is no such file.');
  if (!prd.ok) return prd;
  if (file || path === undefined) return { ok: true, value: { prd: prd.value.trim() } };

  // Contracts that are taken out of a larger plan may need sprints that were built long ago.
  const standalone = (plan: Plan): Plan => ({
    ...plan,
    sprints: plan.sprints.map((contract) => ({
      ...contract,
      needs: contract.needs.filter((need) => need >= Math.min(...plan.sprints.map(({ sprint }) => sprint))),
    })),
  });
  const written = await readContracts(pass, pass.defaultHead, path, { bump: 'minor' }, standalone);
  return written.ok ? { ok: true, value: { prd: prd.value.trim(), written: written.value } } : written;
}

function adopt(job: MutableJob, route: Route, { prd, written }: Material): void {
  if (ROUTES[route].writesPrd) return;
  const { ledger } = job;
  const title = ledger.start?.title ?? '';
  record(job, { type: 'prd-drafted', author: 'issue', inputs: prdInputs(ledger), title, text: prd, answers: [] });
  if (written)
    record(job, { type: 'plan-drafted', author: 'issue', inputs: planInputs(ledger), ...written, answers: [] });
}
