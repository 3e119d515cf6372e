import { mkdirSync } from 'node:fs';
import { readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { artifactNameOf } from '../../schema/names.ts';
import { BUNDLE_FILE, Result, RESULT_FILE } from '../../schema/result.ts';
import type { Scrubber } from './scrubber.ts';

const EVIDENCE_CHARACTERS = 1_000_000;
const DETAIL_CHARACTERS = 8000;
const DENIALS = 50;
const DENIAL_CHARACTERS = 300;
/** Scrubbed along with the part that is kept, so that the cut leaves no half of a secret. */
const MARGIN = 10_000;
const RETENTION_DAYS = 14;

/** All that leaves the runner. Text gets in only through the scrubber. */
export class Artifact {
  readonly dir: string;
  readonly evidenceDir: string;
  readonly bundleFile: string;
  readonly scrubber: Scrubber;

  constructor(dir: string, scrubber: Scrubber) {
    this.dir = dir;
    this.evidenceDir = join(dir, 'evidence');
    this.bundleFile = join(dir, BUNDLE_FILE);
    this.scrubber = scrubber;
    mkdirSync(this.evidenceDir, { recursive: true });
  }

  /** Saves the end of a log, and returns what was saved. */
  async addEvidence(name: string, text: string) {
    const clean = (await this.scrubber.text(text.slice(-EVIDENCE_CHARACTERS - MARGIN))).slice(-EVIDENCE_CHARACTERS);
    if (clean) await writeFile(join(this.evidenceDir, name), clean);
    return clean;
  }

  /** Check results pass as they are: their output came from `addEvidence`, and the App knows them by their commands. */
  async seal({ answer, detail, pages, denials, secrets, diagnoses, ...rest }: Result): Promise<Result> {
    const clean = await this.scrubber.value({ answer, detail, pages, denials, secrets, diagnoses });
    const result = {
      ...rest,
      ...clean,
      detail: clean.detail?.slice(0, DETAIL_CHARACTERS),
      denials: clean.denials.slice(0, DENIALS).map((denial) => denial.slice(0, DENIAL_CHARACTERS)),
    };
    await writeResult(this.dir, result);
    return result;
  }
}

/** By rename, so that a full disk cannot spoil a result that is there. */
export async function writeResult(dir: string, result: Result) {
  await writeFile(`${dir}.draft`, JSON.stringify(result));
  await rename(`${dir}.draft`, join(dir, RESULT_FILE));
}

export const readResult = async (dir: string) =>
  Result.parse(JSON.parse(await readFile(join(dir, RESULT_FILE), 'utf8')));

export async function upload(order: string, dir: string, token = '') {
  const { DefaultArtifactClient } = await import('@actions/artifact');
  const entries = await readdir(dir, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  // The client takes its token from nowhere else. No program is started while it is there.
  process.env.ACTIONS_RUNTIME_TOKEN = token;
  try {
    await new DefaultArtifactClient().uploadArtifact(artifactNameOf(order), files, dir, {
      retentionDays: RETENTION_DAYS,
    });
  } finally {
    delete process.env.ACTIONS_RUNTIME_TOKEN;
  }
}
