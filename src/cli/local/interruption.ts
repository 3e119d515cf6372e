/** Aborts on Ctrl-C or SIGTERM. The same signal again ends the process at once, which the journal makes safe. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => controller.abort());
  return controller.signal;
}
