/** The exit code that shells give to Ctrl-C. */
export const INTERRUPTED = 130;

/** Aborts on Ctrl-C or SIGTERM. A second signal ends the process at once, which the journal makes safe. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const onSignal = () => (controller.signal.aborted ? process.exit(INTERRUPTED) : controller.abort());
  // Not `once`: execa ends the process on a signal for which it finds no other listener.
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, onSignal);
  return controller.signal;
}
