import type { EventEmitter } from 'node:events';
import { join } from 'node:path';
import type { Faults } from '../faults.ts';
import type { Database } from './database.ts';
import type { Login, Registration, Repo } from './records.ts';

/** Something that crossed the wire. */
export interface Exchange {
  kind: 'rest' | 'git' | 'webhook';
  /** Who asked or, for a webhook, whose doing it reports. */
  actor: Login | 'anonymous';
  /** `GET /repos/{owner}/{repo}/issues`, `POST /graphql`, `git push`, `git fetch`, `lfs upload`, or an event: `issues.opened`. */
  route: string;
  url: string;
  /** The JSON sent: a request's body or a webhook's payload. */
  request?: unknown;
  /** 0 for a webhook that never arrived. */
  status: number;
  reply?: unknown;
}

/** What every part of the stand-in shares. */
export interface StandInState {
  url: string;
  stateDir: string;
  db: Database;
  registration: Registration;
  faults: Faults;
  timeScale: number;
  events: EventEmitter<{ exchange: [Exchange]; refMoved: [{ repo: Repo; ref: string; after: string }] }>;
  /** Sends a webhook. The payload is only built if someone will receive it. */
  announce(route: string, sender: Login, repoId: number | undefined, payload: () => object): void;
}

export const OWNER = 'owner';
export const APP = { id: 1001, slug: 'slipway', login: 'slipway[bot]', installationId: 2001 } as const;
/** The App behind the `bot` account, which plays a repository's CI. */
export const CI_APP = { id: 15368, slug: 'github-actions' } as const;

export const fullNameOf = (repo: Repo) => `${OWNER}/${repo.name}`;
export const gitDirOf = (standIn: StandInState, repo: Repo) => join(standIn.stateDir, 'repos', `${repo.id}.git`);
export const logFileOf = (standIn: StandInState, jobId: number) => join(standIn.stateDir, 'logs', `${jobId}.log`);
export const artifactFileOf = (standIn: StandInState, id: number) => join(standIn.stateDir, 'artifacts', `${id}.zip`);

/** Finds a repository by a name it has or once had. */
export function findRepo(standIn: StandInState, fullName: string) {
  const is = (name: string) => `${OWNER}/${name}`.toLowerCase() === fullName.toLowerCase();
  const repos = standIn.db.repos.all();
  return repos.find((repo) => is(repo.name)) ?? repos.find((repo) => repo.formerNames.some(is));
}
