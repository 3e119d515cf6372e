import { orNothing } from '../../schema/or-nothing.ts';
import { isWithin } from '../sandbox/paths.ts';
import { runTool } from './tool.ts';

const GENERATIONS = 10;

/**
 * Kills the processes that have lost their parent and work in a folder. macOS hides the environment of Apple's own
 * programs, so a detached `sh` or `sleep` shows no launch's mark. A person's shell in that folder still has its parent.
 */
export async function killStrays(folder: string) {
  for (let generation = 0; generation < GENERATIONS; generation++) {
    const { stdout } = await runTool('lsof', ['-nPw', '-d', 'cwd', '-F', 'pRn'], {
      env: { PATH: '/usr/sbin:/usr/bin', LC_ALL: 'en_US.UTF-8' },
      timeout: 10_000,
    });
    const orphans = [...stdout.matchAll(/^p(\d+)\nR1\n(?:fcwd\n)?n(.*)$/gm)];
    const strays = orphans.filter(([, , cwd = '']) => isWithin(cwd, folder));
    if (strays.length === 0) return;
    for (const [, pid] of strays) orNothing(() => process.kill(Number(pid), 'SIGKILL'));
  }
}
