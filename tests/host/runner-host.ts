import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { parse } from 'yaml';
import { actionArchive, installActionStep } from '../../src/host/action-archive.ts';
import { newcomer } from './cli.ts';

/** A runner's machine, in a scratch folder that needs no sudo. */
export function runnerHost() {
  const { home, folder } = newcomer();
  const env = { PATH: process.env.PATH, SLIPWAY_ACTION_DIR: join(home, 'installed here') };
  const { cwd } = folder('workspace');
  return {
    installAction() {
      const [, program, ...args] = installActionStep(actionArchive(env)).run;
      return execa(program, args);
    },
    /** Runs the step before the Action's. `main` is the file that a runner would then start. */
    async startJob(text) {
      const workflow = parse(text);
      const [{ run }, { uses }] = workflow.jobs.order.steps;
      const options = { cwd, env: { ...env, ...workflow.env }, extendEnv: false, reject: false };
      const { exitCode, stdout } = await execa('bash', ['-e', '-c', run], options);
      const manifest = exitCode === 0 && parse(readFileSync(join(cwd, uses, 'action.yml'), 'utf8'));
      return { exitCode, stdout, main: manifest && join(cwd, uses, manifest.runs.main) };
    },
  };
}
