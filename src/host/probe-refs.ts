import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Mirror, type Remote } from '../git/mirror.ts';
import { listRefs } from '../git/remote.ts';
import { REPORT_IT } from '../github/diagnose/behaviour.ts';
import type { DiagnosisContext } from '../github/diagnose/context.ts';
import { examine, fail, ok, type Diagnosis, type DiagnosisOutcome } from '../schema/diagnosis.ts';

/** Git sends more than 1 MiB in chunks, which some proxies and versions of libcurl break. */
const LARGE_BYTES = 2 * 1024 * 1024;

/** Tries what the journal and verdicts depend on, using refs of its own, which it then deletes. */
export async function probeRefs(context: DiagnosisContext, remote: Remote): Promise<Diagnosis[]> {
  const mirror = await Mirror.open(await mkdtemp(join(tmpdir(), 'slipway-doctor-')));
  const prefix = `refs/slipway/doctor/${randomUUID()}`;
  const [ref, other, large] = [`${prefix}-a`, `${prefix}-b`, `${prefix}-c`];
  const tree = await mirror.edit(undefined, new Map([['probe', prefix]]));
  const first = await mirror.commit({ tree, parents: [], message: 'Probe' });
  const second = await mirror.commit({ tree, parents: [first], message: 'Probe again' });

  async function probeLeases(): Promise<DiagnosisOutcome> {
    const created = await mirror.push(remote, [{ ref, to: first, from: null }]);
    if (!created.ok) {
      const detail = 'detail' in created ? created.detail : created.reason;
      return fail(`The push was refused: ${detail}`, 'Let the App push: check its permissions and any push rulesets.');
    }
    const late = await mirror.push(
      remote,
      [ref, other].map((name) => ({ ref: name, to: second, from: null })),
    );
    const refs = await listRefs(mirror.dir, remote, [ref, other]);
    if (late.ok || refs.size !== 1 || refs.get(ref) !== first) return fail('A stale push moved a ref.', REPORT_IT);
    return ok('refs/slipway/ takes pushes, and a stale one changes nothing.');
  }

  async function probeLargePush(): Promise<DiagnosisOutcome> {
    const noise = await mirror.edit(undefined, new Map([['probe', randomBytes(LARGE_BYTES)]]));
    const to = await mirror.commit({ tree: noise, parents: [], message: 'Probe a large push' });
    const pushed = await mirror
      .push(remote, [{ ref: large, to, from: null }])
      .catch((error: unknown) => ({ ok: false, detail: String(error) }));
    if (pushed.ok) return ok('2 MB went through.');
    return fail(
      `2 MB did not go through: ${'detail' in pushed ? pushed.detail : pushed.reason}`,
      "Check any proxy's limit on uploads and any push ruleset on file size, or install a newer git.",
    );
  }

  async function cleanUp(): Promise<DiagnosisOutcome> {
    const left = await listRefs(mirror.dir, remote, [ref, other, large]);
    const deleted = await mirror.push(
      remote,
      [...left.keys()].map((name) => ({ ref: name, to: null })),
    );
    return deleted.ok ? ok('They can be deleted.') : fail(`${ref} could not be deleted.`, REPORT_IT);
  }

  const diagnoses = [
    await examine('Journal pushes', probeLeases),
    await examine('Large pushes', probeLargePush),
    await examine('Checks on candidates', () => probeCheckRun(context, first)),
    await examine('Working refs', cleanUp),
  ];
  mirror.objects.release();
  await rm(mirror.dir, { recursive: true });
  return diagnoses;
}

async function probeCheckRun({ api }: DiagnosisContext, commit: string): Promise<DiagnosisOutcome> {
  const check = { name: 'Slipway doctor', head_sha: commit, external_id: commit, conclusion: 'success' } as const;
  await api.request('POST /repos/{owner}/{repo}/check-runs', check);
  const { check_runs } = await api.request('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', { ref: commit });
  if (!check_runs.some((run) => run.external_id === commit)) return fail('A check run was not kept.', REPORT_IT);
  if (check_runs.length > 1) return fail('A push outside refs/heads started CI.', REPORT_IT);
  return ok('A commit on no branch can carry a verdict.');
}
