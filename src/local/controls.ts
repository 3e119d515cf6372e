import { writeFileSync } from 'node:fs';
import type { Runner } from './actions/runner.ts';
import { renameDefaultBranch, renameRepository } from './git/hosting.ts';
import { announceCheck } from './routes/checks.ts';
import { installationShape } from './shapes/accounts.ts';
import { timestamp, type Person, type Registration } from './state/records.ts';
import { findRepo, fullNameOf, logFileOf, OWNER, type StandInState } from './state/state.ts';

/** What happens on GitHub, or to a runner, without going through the API. */
export function controlsFor(standIn: StandInState, runner: Runner) {
  const { db } = standIn;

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
      takeOffline: () => runner.configure({ online: false }),
      bringOnline: () => runner.configure({ online: true }),
      setSlots: (slots: number) => runner.configure({ slots }),
      kill: (runId?: number) => runner.kill(runId),
      /** The file that holds the log of a run's latest attempt. */
      logOf: (runId: number) => logFileOf(standIn, db.runs.get(runId).jobId),
      /** Does what GitHub does to jobs that were queued for 24 hours. */
      dropQueued() {
        for (const job of db.jobs.all()) if (job.status === 'queued') runner.cancel(job, true);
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

    /** The commits on which pushes to a branch would have started the repository's own CI, which the stand-in does not run. */
    ciStartsOn: (name: string, branch: string) =>
      standIn.ciStarts
        .filter(({ repoId, ref }) => repoId === repoNamed(name).id && ref === `refs/heads/${branch}`)
        .map(({ commit }) => commit),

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
