export interface Reply {
  status: number;
  /** JSON, or bytes to send as they are. */
  body?: unknown;
  headers?: Record<string, string>;
}

export const ok = (body: unknown): Reply => ({ status: 200, body });
export const created = (body: unknown): Reply => ({ status: 201, body });
export const plainText = (body: Uint8Array): Reply => ({
  status: 200,
  body,
  headers: { 'content-type': 'text/plain; charset=utf-8' },
});
export const noContent: Reply = { status: 204 };
export const redirect = (location: string): Reply => ({ status: 302, headers: { location } });

/** Thrown to answer with one of GitHub's errors. */
export class ApiError extends Error {
  readonly reply: Reply;

  constructor(status: number, message: string, { errors, headers }: { errors?: object[] } & Partial<Reply> = {}) {
    super(message);
    const body = { message, errors, documentation_url: 'https://docs.github.com/rest', status: String(status) };
    this.reply = { status, body, headers };
  }
}

export const invalid = (resource: string, message: string, field?: string, code = 'custom') =>
  new ApiError(422, 'Validation Failed', { errors: [{ resource, code, field, message }] });

export function found<T>(thing: T | undefined | false): T {
  if (thing === undefined || thing === false) throw new ApiError(404, 'Not Found');
  return thing;
}

/** Turns a refusal into its reply. Any other error is the stand-in's own, and says so. */
export const replyTo = (error: unknown) =>
  (error instanceof ApiError ? error : new ApiError(500, `The stand-in failed: ${String(error)}`)).reply;
