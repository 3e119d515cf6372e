/** What an action gives, or nothing if it throws. For questions to which a failure is an ordinary answer. */
export function orNothing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
