import { z } from 'zod';
import { filtered, latestBy, page } from '../api/lists.ts';
import { ApiError, created, ok } from '../api/reply.ts';
import { authored, inRepo, named, parse, queryOf, type RepoCall } from '../api/route.ts';
import { appOf, isBot } from '../shapes/accounts.ts';
import { annotationShape, checkRunShape } from '../shapes/commits.ts';
import { timestamp, type CheckRun, type Login } from '../state/records.ts';
import { APP, type StandInState } from '../state/state.ts';
import { commitOf } from './subjects.ts';

const bytes = (most: number) =>
  z.string().refine((text) => Buffer.byteLength(text) <= most, `Only ${most} characters are allowed`);
const Time = z.iso.datetime({ offset: true }).transform((time) => timestamp(Date.parse(time)));

const Annotation = z
  .object({
    path: z.string().min(1),
    start_line: z.int(),
    end_line: z.int(),
    start_column: z.int().optional(),
    end_column: z.int().optional(),
    annotation_level: z.enum(['notice', 'warning', 'failure']),
    title: z.string().max(255).optional(),
    message: bytes(65_536).min(1),
    raw_details: bytes(65_536).optional(),
  })
  .refine((note) => note.end_line >= note.start_line, 'end_line must not be before start_line');
const Button = z.object({ label: z.string().max(20), description: z.string().max(40), identifier: z.string().max(20) });
const Output = z.object({
  title: z.string().optional(),
  summary: bytes(65_535),
  text: bytes(65_535).optional(),
  annotations: z.array(Annotation).max(50).default([]),
});
const Changes = z
  .object({
    name: z.string().min(1).optional(),
    status: z.enum(['queued', 'in_progress', 'completed']).optional(),
    conclusion: z
      .enum(['success', 'failure', 'neutral', 'skipped', 'cancelled', 'timed_out', 'action_required'])
      .optional(),
    started_at: Time.optional(),
    completed_at: Time.optional(),
    external_id: z.string().optional(),
    details_url: z.url().optional(),
    output: Output.optional(),
    actions: z.array(Button).max(3).optional(),
  })
  .refine((run) => run.conclusion ?? !(run.completed_at ?? run.status === 'completed'), 'conclusion is required');
const NewRun = z.object({
  name: z.string(),
  head_sha: z.string().length(40),
  output: z.object({ title: z.string() }).optional(),
});

export function announceCheck(standIn: StandInState, run: CheckRun, action: string, by: Login, details: object = {}) {
  // What a person asks of a check run goes only to the App that made it.
  if (action.includes('requested') && run.author !== APP.login) return;
  const payload = () => ({ check_run: checkRunShape(standIn, run), ...details });
  standIn.announce(`check_run.${action}`, by, run.repoId, payload);
}

function apply(standIn: StandInState, run: CheckRun, changes: z.infer<typeof Changes>) {
  const { annotations = [], ...output } = changes.output ?? {};
  const conclusion = changes.conclusion ?? run.conclusion;
  standIn.db.checkRuns.update(run, {
    name: changes.name ?? run.name,
    // A completed run stays completed, though the request succeeds.
    status: conclusion ? 'completed' : (changes.status ?? run.status),
    conclusion,
    startedAt: changes.started_at ?? run.startedAt,
    completedAt: changes.conclusion ? (changes.completed_at ?? timestamp()) : run.completedAt,
    externalId: changes.external_id ?? run.externalId,
    detailsUrl: changes.details_url ?? run.detailsUrl,
    output: 'summary' in output ? { title: run.output?.title, ...output } : run.output,
    annotations: [...run.annotations, ...annotations],
    buttons: changes.actions ?? run.buttons,
  });
}

const runOf = (call: RepoCall) => named(call, call.standIn.db.checkRuns, 'check_run_id');

async function create(call: RepoCall) {
  const { standIn, actor } = call;
  if (!isBot(actor.login)) throw new ApiError(403, 'You must authenticate via a GitHub App.');
  const { name, head_sha } = parse(NewRun, call.body);
  const changes = parse(Changes, call.body);
  const sha = await commitOf(call, head_sha);
  const blank = { status: 'queued', startedAt: timestamp(), annotations: [], buttons: [] };
  const run = standIn.db.checkRuns.add({ ...authored(call), ...blank, name, sha });
  apply(standIn, run, changes);
  announceCheck(standIn, run, 'created', actor.login);
  if (changes.conclusion) announceCheck(standIn, run, 'completed', actor.login);
  return created(checkRunShape(standIn, run));
}

function update(call: RepoCall) {
  const { standIn, actor } = call;
  const run = runOf(call);
  if (run.author !== actor.login)
    throw new ApiError(403, 'Invalid app_id: a check run belongs to the App that made it.');
  const changes = parse(Changes, call.body);
  apply(standIn, run, changes);
  if (changes.conclusion) announceCheck(standIn, run, 'completed', actor.login);
  return ok(checkRunShape(standIn, run));
}

async function listForRef(call: RepoCall) {
  const every = call.standIn.db.checkRuns
    .where('sha', await commitOf(call))
    .filter((run) => run.repoId === call.repo.id);
  const current =
    queryOf(call).filter === 'all' ? every : latestBy(every, (run) => `${run.author} ${run.suiteId} ${run.name}`);
  const runs = filtered(call, current, {
    check_name: ({ name }) => name,
    status: ({ status }) => status,
    app_id: ({ author }) => appOf(author).id,
  });
  runs.sort((a, b) => b.id - a.id);
  return page(call, runs, checkRunShape, 'check_runs');
}

function listAnnotations(call: RepoCall) {
  const run = runOf(call);
  return page(call, run.annotations, (standIn, annotation) => annotationShape(standIn, run, annotation));
}

function rerequest(call: RepoCall) {
  const run = runOf(call);
  if (!run.conclusion) throw new ApiError(422, 'This check run is not rerequestable.');
  announceCheck(call.standIn, run, 'rerequested', call.actor.login);
  return created({});
}

export const checkRoutes = inRepo({
  'POST /check-runs': ['checks:write', create],
  'GET /check-runs/{check_run_id}': ['checks:read', (call) => ok(checkRunShape(call.standIn, runOf(call)))],
  'PATCH /check-runs/{check_run_id}': ['checks:write', update],
  'GET /check-runs/{check_run_id}/annotations': ['checks:read', listAnnotations],
  'POST /check-runs/{check_run_id}/rerequest': ['checks:write', rerequest],
  'GET /commits/{ref}/check-runs': ['checks:read', listForRef],
});
