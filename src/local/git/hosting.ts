import { renameSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { git } from '../../git/git.ts';
import { openPulls } from '../lifecycle.ts';
import { fresh, timestamp, type Repo } from '../state/records.ts';
import { gitDirOf, OWNER, type StandInState } from '../state/state.ts';
import { NO_COMMIT } from './bare.ts';
import { copyLfsObjects } from './lfs-objects.ts';
import { followBranches } from './ref-moves.ts';
import { UNSIGNED } from './signatures.ts';

const SETTINGS = {
  'http.receivepack': 'true',
  'uploadpack.allowAnySHA1InWant': 'true',
  'uploadpack.allowFilter': 'true',
  'receive.hideRefs': 'refs/pull',
  // Nothing may go on running after a request has been answered.
  'receive.autogc': 'false',
};

/** A workflow counts as changed if it is as neither the default branch nor the ref had it, whichever commit did that. */
const UPDATE_HOOK = `#!/bin/sh
[ "$3" != ${NO_COMMIT} ] || exit 0
case " $SIGNED_BRANCHES " in *" \${1#refs/heads/} "* | *" ~ALL "*)
  [ "\${1#refs/heads/}" = "$1" ] || for commit in $(git rev-list "$3" --not --branches); do
    git cat-file commit "$commit" | sed '/^$/q' | grep -q '^gpgsig ' && continue
    printf 'error: GH013: Repository rule violations found for %s.\\n- ${UNSIGNED}\\n' "$1" >&2
    exit 1
  done
esac
[ -n "$REFUSE_WORKFLOWS" ] || exit 0
changed() { git diff-tree -r --name-only --diff-filter=d "$1" "$2" -- .github/workflows; }
[ "$2" = ${NO_COMMIT} ] && before=HEAD || before=$2
file=$({ changed HEAD "$3"; changed "$before" "$3"; } | sort | uniq -d | head -n 1)
[ -z "$file" ] && exit 0
echo "refusing to allow a GitHub App to create or update workflow \\\`$file\\\` without \\\`workflows\\\` permission" >&2
exit 1
`;

export function assertRepoName(name: string) {
  if (!/^[\w.-]{1,100}$/.test(name) || /^\.+$|\.git$/.test(name)) {
    throw new Error(`"${name}" is not a repository name: use letters, digits, ".", "-" and "_".`);
  }
}

/** Hosts a copy of the branches and tags committed in `from`, with its LFS objects. */
export async function host(standIn: StandInState, name: string, from: string) {
  assertRepoName(name);
  const cwd = join(standIn.stateDir, 'repos', `${name}.incoming`);
  await rm(cwd, { recursive: true, force: true });
  await git(['clone', '--bare', '--no-local', '--template=', '--', resolve(from), cwd], { cwd: standIn.stateDir });
  const head = await git(['symbolic-ref', '-q', '--short', 'HEAD'], { cwd, allow: [1] });
  if (head.code !== 0) throw new Error(`${from} is not on a branch. Check out its default branch first.`);

  await copyLfsObjects(from, cwd);
  await git(['config', '--remove-section', 'remote.origin'], { cwd });
  for (const setting of Object.entries(SETTINGS)) await git(['config', ...setting], { cwd });
  await mkdir(join(cwd, 'hooks'));
  await writeFile(join(cwd, 'hooks', 'update'), UPDATE_HOOK, { mode: 0o755 });

  const fields = { name, formerNames: [], defaultBranch: head.text(), private: true, pushedAt: timestamp() };
  const repo = standIn.db.repos.add({ ...fresh(), ...fields });
  // Not awaited, so that the folder is in place before the record is written.
  renameSync(cwd, gitDirOf(standIn, repo));
  return repo;
}

/** Makes good what a kill can leave behind: git's lock files, and pull requests that lag their branches. */
export async function recover(standIn: StandInState, repo: Repo) {
  const gitDir = gitDirOf(standIn, repo);
  const refs = (await readdir(join(gitDir, 'refs'), { recursive: true })).map((file) => join('refs', file));
  for (const file of ['packed-refs.lock', ...refs]) {
    if (file.endsWith('.lock')) await rm(join(gitDir, file), { force: true });
  }
  for (const issue of openPulls(standIn, repo)) await followBranches(standIn, issue, OWNER);
}
