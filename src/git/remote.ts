import { authenticatedAs, git, GitError } from './git.ts';
import { objectId } from './object-store.ts';

export interface Remote {
  url: string;
  token: string;
}

export interface RefUpdate {
  ref: string;
  /** `null` deletes the ref. */
  to: string | null;
  /** The lease: where the ref must stand now, or `null` if it must not exist. Without it the push is forced. */
  from?: string | null;
}

export type PushOutcome =
  { ok: true } | { ok: false; reason: 'stale' } | { ok: false; reason: 'refused'; refs: string[]; detail: string };

const LOST_RACE =
  /stale info|cannot lock ref(?!.*cannot create)|incorrect old value|reference already exists|reference does not exist/;
/** A branch `a` leaves no room for `a/b`. Git says that it cannot lock the ref, but no retry will help. */
const NAME_TAKEN = /exists; cannot create '(\S+)'/;
const BYSTANDER = /\(atomic (push|transaction) fail/;
const SERVER_FAULT = /\((failed|failure|unpacker error|Internal Server Error|remote failed to report status)\)/i;
const CHECK_TIMED_OUT = /Unable to determine if workflow can be created or updated/;
const UNKNOWN_COMMIT = /not our ref|unadvertised object|couldn't find remote ref/;

/** How this machine reaches GitHub. Plain HTTP is only ever the stand-in, on loopback, and gets no proxy. */
const NETWORK = /^(https_proxy|no_proxy|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR))$/i;

function envFor(token: string) {
  const network = Object.entries(process.env).flatMap(([name, value]) =>
    value && NETWORK.test(name) ? [[name, value] as const] : [],
  );
  return { ...Object.fromEntries(network), ...authenticatedAs(token) };
}

/** The remote's refs that match a pattern, in which `*` stands for anything. */
export async function listRefs(cwd: string, { url, token }: Remote, patterns: readonly string[]) {
  if (patterns.length === 0) return new Map<string, string>();
  const listing = await git(['ls-remote', '--refs', '--', url, ...patterns], { cwd, env: envFor(token) });
  const refs = [...listing.text().matchAll(/^(\w+)\t(.+)$/gm)].map(([, id = '', ref = '']) => [ref, id] as const);
  // Git matches the end of a name, which would let a branch called `x/refs/heads/main` through.
  const isWanted = (ref: string) =>
    patterns.some((pattern) => (pattern.includes('*') ? ref.startsWith(pattern.split('*')[0] ?? '') : ref === pattern));
  return new Map(refs.filter(([ref]) => isWanted(ref)));
}

/** Downloads commits with their history, and writes no ref. False if the remote lacks one of them. */
export async function download(cwd: string, { url, token }: Remote, commits: readonly string[]) {
  const args = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--stdin', '--', url];
  try {
    await git(args, { cwd, env: envFor(token), input: `${commits.map(objectId).join('\n')}\n` });
    return true;
  } catch (error) {
    if (error instanceof GitError && UNKNOWN_COMMIT.test(error.stderr)) return false;
    throw error;
  }
}

/** Moves every ref or none. Throws when the outcome is unknown. */
export async function pushRefs(
  cwd: string,
  { url, token }: Remote,
  updates: readonly RefUpdate[],
): Promise<PushOutcome> {
  if (updates.length === 0) return { ok: true };
  const leases = updates.flatMap(({ ref, from }) =>
    from === undefined ? [] : `--force-with-lease=${ref}:${from ?? ''}`,
  );
  const specs = updates.map(({ ref, to, from }) => `${from === undefined ? '+' : ''}${to ? objectId(to) : ''}:${ref}`);
  const args = ['push', '--atomic', '--porcelain', ...leases, '--', url, ...specs];
  const push = await git(args, { cwd, env: envFor(token), allow: [1] });
  if (push.code === 0) return { ok: true };

  const rejections = [...push.text().matchAll(/^!\t[^:]*:(\S+)\t(.*)$/gm)].map(([, ref = '', why = '']) => ({
    ref,
    why,
  }));
  const remarks = [...push.stderr.matchAll(/^remote: (.*\S)/gm)].map(([, remark = '']) => remark);
  if ([...rejections.map(({ why }) => why), ...remarks].some((text) => LOST_RACE.test(text))) {
    return { ok: false, reason: 'stale' };
  }
  const blocked = NAME_TAKEN.exec(push.stderr)?.[1];
  const refused = rejections.filter(
    ({ ref, why }) => ref === blocked || !(BYSTANDER.test(why) || SERVER_FAULT.test(why) || CHECK_TIMED_OUT.test(why)),
  );
  if (refused.length === 0) throw new GitError(args, `${push.stderr}\n${push.text()}`);

  // A hook declines all refs alike. Then only its own words tell which one it meant.
  const words = new Set(remarks.flatMap((remark) => remark.split(/[\s'"`:,]+|\.$/)));
  const named = refused.filter(({ ref }) => words.has(ref));
  const culprits = named.length > 0 ? named : refused;
  const detail = [...culprits.map(({ ref, why }) => `${ref} ${why}`), ...remarks].join('\n');
  return { ok: false, reason: 'refused', refs: culprits.map(({ ref }) => ref), detail };
}
