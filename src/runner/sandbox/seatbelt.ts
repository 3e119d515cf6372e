// The build runs this file by itself against the runtime that it bundles, so it imports nothing.

const OWN_PROCESSES = '\n(allow process-info* (target same-sandbox))\n';

/**
 * `(deny default)` does not cover `process-info*`, through which macOS gives out any process's arguments and start-up
 * environment. The last rule that matches wins, so the denial goes before the exceptions.
 */
const OTHER_PROCESSES = `
(deny process-info*)
(allow process-info* (target self))`;

/** Only terminals made in the sandbox can be written. The runtime's `allowPty` would open all of the account's. */
const TERMINALS = `(allow pseudo-tty)
(allow file-write* file-ioctl (literal "/dev/ptmx"))
(allow file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
`;

/** How the processes of a headless Chromium, such as Playwright's, find each other. */
const CHROMIUM = `(allow mach-register mach-lookup (global-name-prefix "org.chromium.Chromium.MachPortRendezvousServer."))
`;

/** LMDB, which Parcel and Angular cache in, locks with System V semaphores, and PostgreSQL with System V shared memory. */
const SYSTEM_V = `(allow ipc-sysv-sem ipc-sysv-shm)
`;

/** Adds the rules that sandbox-runtime has no setting for to the Seatbelt profile in one of its command lines. */
export function amendProfile(commandLine: string) {
  if (!commandLine.includes(OWN_PROCESSES))
    throw new Error("sandbox-runtime's Seatbelt profile has changed, so Slipway cannot make it hide other processes.");
  return commandLine.replace(OWN_PROCESSES, () => OTHER_PROCESSES + OWN_PROCESSES + TERMINALS + CHROMIUM + SYSTEM_V);
}
