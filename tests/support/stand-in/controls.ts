import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { isolatedEnv } from '../../../src/git/git.ts';
import type { Runner } from '../../../src/local/actions/runner.ts';
import { bare, exclusively, NO_COMMIT } from '../../../src/local/git/bare.ts';
import { assertRepoName } from '../../../src/local/git/hosting.ts';
import { announcePull, openPulls, touch } from '../../../src/local/lifecycle.ts';
import { announceCheck } from '../../../src/local/routes/checks.ts';
import { installationShape } from '../../../src/local/shapes/accounts.ts';
import { timestamp, type Person, type Registration, type Repo, type Rule } from '../../../src/local/state/records.ts';
import { findRepo, fullNameOf, gitDirOf, logFileOf, OWNER, type StandInState } from '../../../src/local/state/state.ts';
import { SKIP_MARKER } from './ci.ts';

/** What happens on GitHub, or to a runner, without going through the API. */
export function controlsFor(standIn: StandInState, runner: Runner, slots: number) {
  const { db } = standIn;
  const jobsThatAre = (status: string) => db.jobs.all().filter((job) => job.status === status);
  const refMoves = [];
  standIn.events.on('refMoved', (move) => refMoves.push(move));

  /** Takes `owner/name` or just the name. */
  function repoNamed(name: string) {
    const repo = findRepo(standIn, name.includes('/') ? name : `${OWNER}/${name}`);
    if (!repo) throw new Error(`The stand-in has no repository ${name}.`);
    return repo;
  }

  const setInstallation = (installation: Registration['installation'], action: string) => () => {
    db.registrations.update(standIn.registration, { installation, updatedAt: timestamp() });
    standIn.announce(`installation.${action}`, OWNER, undefined, () => ({ installation: installationShape(standIn) }));
  };

  return {
    runner: {
      /** Running jobs finish, and queued ones wait. */
      takeOffline: () => runner.setSlots(0),
      bringOnline: () => runner.setSlots(slots),
      setSlots: (count: number) => runner.setSlots((slots = count)),
      /** Kills that run's job, or every running job. Returns the ids of the runs it killed. */
      kill(runId?: number) {
        const victims = jobsThatAre('in_progress').filter((job) => job.runId === (runId ?? job.runId));
        for (const job of victims) runner.stop(job, 'failure', true);
        return victims.map((job) => job.runId);
      },
      /** Does what GitHub does to jobs that were queued for 24 hours. */
      dropQueued() {
        for (const job of jobsThatAre('queued')) runner.stop(job, 'cancelled', true);
      },
      /** Expires that run's artifacts, or all. */
      expireArtifacts(runId?: number) {
        const artifacts = runId ? db.artifacts.where('runId', runId) : db.artifacts.all();
        for (const artifact of artifacts) db.artifacts.update(artifact, { expired: true });
      },
    },

    suspendInstallation: setInstallation('suspended', 'suspend'),
    unsuspendInstallation: setInstallation('active', 'unsuspend'),
    removeInstallation: setInstallation('removed', 'deleted'),
    /** Grants the installation a permission or, given no level, takes it away. Tokens keep what they were made with. */
    setPermission(name: string, level?: 'read' | 'write') {
      const { [name]: _, ...others } = standIn.registration.permissions;
      db.registrations.update(standIn.registration, { permissions: level ? { ...others, [name]: level } : others });
    },
    expireTokens() {
      for (const token of db.tokens.all()) db.tokens.remove(token);
    },

    /** Returns the new `owner/name`. The old one redirects. */
    renameRepository(name: string, to: string) {
      renameRepository(standIn, repoNamed(name), to);
      return fullNameOf(repoNamed(to));
    },
    renameDefaultBranch: (name: string, to: string) => renameDefaultBranch(standIn, repoNamed(name), to),
    makePublic: (name: string) => void db.repos.update(repoNamed(name), { private: false }),
    /** Protects the default branch with a required check or, given none, returns to a plan that cannot. */
    requireCheck: (name: string, check?: string) => void db.repos.update(repoNamed(name), { requiredCheck: check }),
    /** Replaces the rules, each `{ type, parameters? }`, on one branch or on `~ALL`. */
    setBranchRules(name: string, branch: string, rules: Rule[]) {
      const repo = repoNamed(name);
      db.repos.update(repo, { rulesets: { ...repo.rulesets, [branch]: rules } });
    },

    /** The commits on which pushes to a branch start the repository's own CI, if it has any. */
    ciStartsOn: (name: string, branch: string) =>
      refMoves
        .filter(({ repo, ref }) => repo.id === repoNamed(name).id && ref === `refs/heads/${branch}`)
        .map(({ after }) => after)
        .filter((commit) => commit !== NO_COMMIT && !skipsWorkflows(gitDirOf(standIn, repoNamed(name)), commit)),

    /** The labels and identifiers of a check run's buttons, which the API does not show. */
    buttonsOf: (checkRunId: number) => db.checkRuns.get(checkRunId).buttons,
    pressButton(checkRunId: number, identifier: string, as: Person = OWNER) {
      const run = db.checkRuns.get(checkRunId);
      if (!run.conclusion || !run.buttons.some((button) => button.identifier === identifier)) {
        throw new Error(`The check run "${run.name}" shows no button "${identifier}".`);
      }
      announceCheck(standIn, run, 'requested_action', as, { requested_action: { identifier } });
    },
    /** Makes a check run an Actions job with this log. */
    attachJobLog: (checkRunId: number, log: string) =>
      writeFileSync(logFileOf(standIn, db.checkRuns.get(checkRunId).id), log),
  };
}

/** Whether this head starts no workflow on `push` or `pull_request`. Other events take no notice. */
const skipsWorkflows = (cwd: string, commit: string) =>
  SKIP_MARKER.test(execFileSync('git', ['log', '-1', '--format=%B', commit], { cwd, env: isolatedEnv() }).toString());

function renameRepository(standIn: StandInState, repo: Repo, name: string) {
  assertRepoName(name);
  const from = repo.name;
  standIn.db.repos.update(repo, { name, formerNames: [...repo.formerNames, from], updatedAt: timestamp() });
  standIn.announce('repository.renamed', OWNER, repo.id, () => ({ changes: { repository: { name: { from } } } }));
}

/** Open pull requests follow the branch to its new name. */
const renameDefaultBranch = (standIn: StandInState, repo: Repo, name: string) =>
  exclusively(repo, async () => {
    const from = repo.defaultBranch;
    await bare(standIn, repo).run(['branch', '-m', '--', from, name]);
    standIn.db.repos.update(repo, { defaultBranch: name, updatedAt: timestamp() });
    standIn.announce('repository.edited', OWNER, repo.id, () => ({ changes: { default_branch: { from } } }));
    for (const issue of openPulls(standIn, repo).filter(({ pull }) => pull.base === from)) {
      touch(standIn, issue, { pull: { ...issue.pull, base: name } });
      const base = { ref: { from }, sha: { from: issue.pull.baseSha } };
      announcePull(standIn, issue, 'edited', OWNER, { changes: { base } });
    }
  });
