/** The request had no effect. Nothing is gained by repeating it before `until`. */
export class RateLimited extends Error {
  /** Milliseconds since the epoch. */
  readonly until: number;

  constructor(until: number) {
    super(`GitHub's rate limit is reached until ${new Date(until).toISOString()}.`);
    this.until = until;
  }
}

/** The HTTP status of a failed request. Network trouble reads as 500. */
export const statusOf = (error: unknown) =>
  error instanceof Error && 'status' in error && typeof error.status === 'number' ? error.status : undefined;

/** Undefined if the request fails with one of those statuses. */
export async function unless<T>(statuses: number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statuses.includes(statusOf(error) ?? 0)) return undefined;
    throw error;
  }
}
