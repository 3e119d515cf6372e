// The build runs this file by itself against the runtime that it bundles, so it imports nothing.

const OWN_PROCESSES = '\n(allow process-info* (target same-sandbox))\n';

/**
 * Amends the Seatbelt profile in a command line from sandbox-runtime, which has no setting for this. `(deny default)` does
 * not cover `process-info*`, through which macOS gives out any process's arguments and start-up environment. The last
 * rule that matches wins, so the denial goes before the exceptions.
 */
export function hideOtherProcesses(commandLine: string) {
  if (!commandLine.includes(OWN_PROCESSES))
    throw new Error("sandbox-runtime's Seatbelt profile has changed, so Slipway cannot make it hide other processes.");
  return commandLine.replace(
    OWN_PROCESSES,
    `\n(deny process-info*)\n(allow process-info* (target self))${OWN_PROCESSES}`,
  );
}
