import { RUNNER_ACCOUNT } from '../schema/runner-account.ts';
import { commandLine } from '../schema/shell.ts';
import type { Step } from './steps.ts';
import type { System } from './system.ts';

const NO_SHELL = '/usr/bin/false';

/** An account that runs services, and that nobody can log in to. */
export function accountSteps(system: System, account: string, home: string): Step[] {
  const { create, readShell, removeShell, lock } = system === 'macOS' ? onMac(account, home) : onLinux(account, home);
  const refuseIfInUse = {
    title: `Check that ${account} is not a person's account`,
    run: ['sh', '-c', '"$@" | grep -Eq "/(false|nologin)$"', '-', ...readShell],
    fix: `It has a login shell. Choose another --account or, if it is only for runners, run \`sudo ${commandLine(removeShell)}\`.`,
  };
  return [
    { title: `Create the account ${account}`, run: ['sudo', ...create], unless: ['id', account] },
    // To take the shell and password from an account of another name might lock a person out.
    ...(account === RUNNER_ACCOUNT ? [] : [refuseIfInUse]),
    { title: 'Give it a private home', run: ['sudo', 'install', '-d', '-m', '700', '-o', account, home] },
    { title: 'Give it no shell', run: ['sudo', ...removeShell] },
    ...lock,
  ];
}

function onMac(account: string, home: string) {
  const dscl = (verb: string, ...words: string[]) => ['dscl', '.', verb, `/Users/${account}`, ...words];
  return {
    create: ['sysadminctl', '-addUser', account, '-home', home, '-shell', NO_SHELL],
    readShell: dscl('-read', 'UserShell'),
    removeShell: dscl('-create', 'UserShell', NO_SHELL),
    // As macOS's own service accounts are: with no way to authenticate, and a password that nothing matches.
    lock: [
      {
        title: 'Remove its ways to authenticate',
        run: ['sudo', ...dscl('-delete', 'AuthenticationAuthority')],
        unless: ['sh', '-c', '! "$@" | grep -q ^AuthenticationAuthority:', '-', 'sudo', ...dscl('-read')],
      },
      { title: 'Lock its password', run: ['sudo', ...dscl('-create', 'Password', '*')] },
      { title: 'Hide it from the login window', run: ['sudo', ...dscl('-create', 'IsHidden', '1')] },
    ],
  };
}

const onLinux = (account: string, home: string) => ({
  create: ['useradd', '--system', '--home-dir', home, '--shell', NO_SHELL, account],
  readShell: ['getent', 'passwd', account],
  removeShell: ['usermod', '--shell', NO_SHELL, account],
  lock: [{ title: 'Lock its password', run: ['sudo', 'usermod', '--lock', account] }],
});
