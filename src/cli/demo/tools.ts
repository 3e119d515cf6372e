import { execa } from 'execa';
import { findBrowser } from '../../runner/browser/find.ts';

/** Each succeeds only where the sandbox can start. */
const SANDBOX_PROBES: [string, ...string[]][] =
  process.platform === 'darwin'
    ? [['sandbox-exec', '-p', '(version 1)(allow default)', 'true']]
    : [
        ['bwrap', '--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true'],
        ['socat', '-V'],
        ['rg', '--version'],
      ];

export interface Tools {
  sandbox: boolean;
  browser: string | undefined;
}

/** What this machine has, beyond Node and git. */
export async function findTools(): Promise<Tools> {
  const probes = await Promise.all(SANDBOX_PROBES.map(([program, ...args]) => execa(program, args, { reject: false })));
  return { sandbox: probes.every(({ failed }) => !failed), browser: findBrowser() };
}

export const missingToolNotes = ({ sandbox, browser }: Tools) => [
  ...(sandbox
    ? []
    : ['The sandbox cannot start here (Linux needs bubblewrap, socat and ripgrep): going on without it.']),
  ...(browser ? [] : ['There is no Chrome or Chromium here to judge a page: going on without the landing page.']),
];
