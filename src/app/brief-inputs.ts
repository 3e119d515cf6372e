import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import type { BriefInputs } from '../briefs/inputs.ts';
import { byPeople } from '../guards/style/style.ts';
import type { Job } from '../pipeline/ledger/job.ts';
import { ownedBy, stateOf } from '../pipeline/ledger/ledger.ts';
import type { OrderRequest } from '../pipeline/orders/request.ts';
import { filesOf } from '../schema/contract.ts';
import { Fact } from '../schema/fact.ts';
import { PROMPT_OVERRIDES } from '../schema/names.ts';
import { packagePath } from '../schema/package.ts';
import { Role, ROLES } from '../schema/role.ts';
import type { Pass } from './context.ts';
import { readHouseRules } from './house-rules.ts';
import { recentCommits } from './observe/style.ts';
import { plannedVersion } from './operations/versions.ts';

const QUOTED_BYTES = 48 * 1024;
const RECENT_SUBJECTS = 12;
const QUOTED_SOURCES = 8;
const RECENT_JOBS = 3;

/** What an order is composed from, beyond the ledger. Prompts and conventions come from the default branch only. */
export async function briefInputsFor(pass: Pass, job: Job, request: OrderRequest): Promise<BriefInputs> {
  const { role, from } = request;
  const { mirror, defaultHead, settings } = pass;
  const { start } = job.ledger;
  const read = async (commit: string, path: string) =>
    mirror.read(commit, await mirror.follow(commit, path), QUOTED_BYTES);
  const decode = (bytes: Buffer) => new TextDecoder().decode(bytes);

  const promptOf = async (name: Role) =>
    decode(
      (await read(defaultHead, `${PROMPT_OVERRIDES}/${name}.md`)) ??
        (await readFile(packagePath('agents', `${name}.md`))),
    );
  const sources = (start?.sources ?? []).map(async (path, index) => {
    const bytes = start && index < QUOTED_SOURCES ? await read(start.commit, path) : undefined;
    return { path, text: bytes && bytes.length <= QUOTED_BYTES && isUtf8(bytes) ? decode(bytes) : undefined };
  });
  return {
    prompt: role ? await promptOf(role) : '',
    ...(role ? await readHouseRules(mirror, defaultHead, pathsOf(job, request)) : { conventions: [] }),
    subjects: byPeople(await recentCommits(pass))
      .slice(0, RECENT_SUBJECTS)
      .map(({ message }) => message.replace(/\n[^]*/, '').slice(0, 120)),
    sources: await Promise.all(sources),
    pendingWork: role && ROLES[role].answer === 'plan' ? await pendingWork(pass, job) : [],
    nextVersion: role && ROLES[role].concern === 'docs' ? await plannedVersion(pass, job) : undefined,
    upstream: await mirror.mergeBase(from.commit, defaultHead),
    keyPath: settings.keyPath,
  };
}

/** The files that an order is about: its sprint's, or else the whole job's. */
function pathsOf({ ledger }: Job, { task }: OrderRequest): string[] {
  const contracts = task.contract ? [task.contract] : (ledger.planDraft?.plan.sprints ?? []);
  const states = task.contract ? [stateOf(ledger, task.id)] : [...ledger.tasks.values()];
  const changed = states.flatMap(({ landings, candidate }) =>
    [...landings, candidate].flatMap((work) => work?.files ?? []),
  );
  const named = task.contract
    ? []
    : [...(ledger.start?.sources ?? []), ...ownedBy(ledger, task.id).flatMap(({ file }) => file ?? [])];
  return [...new Set([...contracts.flatMap(filesOf), ...changed, ...named])];
}

/** What the builders of recent jobs noticed and left. */
async function pendingWork({ journal }: Pass, { ledger }: Job): Promise<BriefInputs['pendingWork']> {
  const found: BriefInputs['pendingWork'] = [];
  const others = (await journal.issues()).filter((issue) => issue !== ledger.issue);
  for (const issue of others.slice(-4 * RECENT_JOBS).toReversed()) {
    const { facts, integrity } = await journal.read(issue);
    const produced = facts.flatMap((fact) => {
      const parsed = Fact.safeParse(fact).data;
      return parsed?.type === 'produced' && parsed.finished ? [parsed] : [];
    });
    const latest = new Map(produced.map(({ task, role, pending }) => [`${task} ${role}`, pending]));
    const items = [...new Set([...latest.values()].flat())];
    if (integrity === 'intact' && items.length > 0) found.push({ issue, items });
    if (found.length === RECENT_JOBS) break;
  }
  return found;
}
