import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { Hono } from 'hono';
import { z } from 'zod';
import { newSecret } from '../registration.ts';
import { fresh, type Job } from '../state/records.ts';
import { artifactFileOf, type StandInState } from '../state/state.ts';
import type { Runner } from './runner.ts';

const Request = z.object({ name: z.string().default('') });
type Method = (job: Job, request: z.infer<typeof Request>) => Response;

interface Upload {
  job: Job;
  name: string;
  blocks: Map<string, Buffer>;
  content?: Buffer;
}

const failure = (status: number, code: string, msg: string) => Response.json({ code, msg }, { status });

/** What `@actions/artifact` uploads to: a Twirp service, and the blob store that it points at. */
export function artifactService(standIn: StandInState, runner: Runner) {
  const uploads = new Map<string, Upload>();

  const methods: Record<string, Method> = {
    CreateArtifact(job, { name }) {
      if (standIn.faults.strikes('artifactQuotaFull'))
        return failure(403, 'permission_denied', 'insufficient usage to create artifact');
      if (standIn.db.artifacts.where('jobId', job.id).some((artifact) => artifact.name === name)) {
        return failure(409, 'already_exists', 'an artifact with this name already exists on the workflow run');
      }
      for (const [key, abandoned] of uploads) if (abandoned.job.conclusion) uploads.delete(key);
      const key = newSecret();
      uploads.set(key, { job, name, blocks: new Map() });
      return Response.json({ ok: true, signed_upload_url: `${standIn.url}/_blobs/uploads/${key}?sig=${key}` });
    },

    FinalizeArtifact(job, { name }) {
      const [key, { content } = {}] = [...uploads].findLast(([, it]) => it.job === job && it.name === name) ?? [];
      if (!key || !content) return failure(404, 'not_found', 'artifact not found');
      uploads.delete(key);
      const digest = `sha256:${createHash('sha256').update(content).digest('hex')}`;
      const owners = { repoId: job.repoId, runId: job.runId, jobId: job.id };
      const { id } = standIn.db.artifacts.add({
        ...fresh(),
        ...owners,
        name,
        digest,
        size: content.length,
        expired: false,
      });
      writeFileSync(artifactFileOf(standIn, id), content);
      return Response.json({ ok: true, artifact_id: String(id) });
    },
  };

  return new Hono()
    .post('/twirp/github.actions.results.api.v1.ArtifactService/:method', async ({ req }) => {
      const request = Request.parse(await req.json());
      const job = runner.jobOf(req.header('authorization')?.replace(/^Bearer /, '') ?? '');
      if (!job) return failure(401, 'unauthenticated', 'the runtime token is not that of a running job');
      return methods[req.param('method')]?.(job, request) ?? failure(404, 'bad_route', 'no such method');
    })
    .put('/_blobs/uploads/:key', async (c) => {
      const upload = uploads.get(c.req.param('key'));
      if (!upload) return c.body(null, 403);
      const body = Buffer.from(await c.req.arrayBuffer());
      const { comp, blockid = '' } = c.req.query();
      if (comp === 'block') upload.blocks.set(blockid, body);
      else if (comp === 'blocklist') {
        const listed = [...body.toString().matchAll(/<Latest>([^<]*)<\/Latest>/g)];
        upload.content = Buffer.concat(listed.flatMap(([, id = '']) => upload.blocks.get(id) ?? []));
      } else upload.content = body;
      return c.body(null, 201);
    });
}
