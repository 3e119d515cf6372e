import type { Result } from '../../schema/result.ts';

export const isRejectedCredential = (status: number | null | undefined) => status === 401 || status === 403;

/** The provider is busy or failing, and the same request may succeed later. */
export const isOutage = (status: number | null | undefined) => status === 408 || status === 409 || (status ?? 0) >= 500;

export const isOutOfCredit = (words: string) => /credit balance|insufficient_quota|quota exceeded/i.test(words);

/** The ending of a run whose provider would not answer. */
export function endingOfRefusal(
  status: number | null | undefined,
  words: string,
  resetsAt?: Date,
): Pick<Result, 'ending' | 'detail' | 'resetsAt'> {
  const because = (advice: string) => `${advice}\n${words.slice(0, 4000)}`.trim();
  if (isRejectedCredential(status)) {
    return {
      ending: 'credential',
      detail: because("The model provider rejected the credential. Replace it in the repository's Actions secrets."),
    };
  }
  if (isOutOfCredit(words)) {
    return { ending: 'credential', detail: because('The account at the model provider is out of credit.') };
  }
  if (status === 429 || /usage limit/i.test(words)) {
    return {
      ending: 'usage-limit',
      detail: because("The model provider's usage limit was reached."),
      resetsAt: (resetsAt ?? resetIn(words))?.toISOString(),
    };
  }
  // An error in the middle of a response has no status of its own.
  if (isOutage(status) || (!status && /overloaded|api_error|server error/i.test(words))) {
    const detail = because('The model provider is overloaded or failing.');
    return { ending: 'outage', detail, resetsAt: resetsAt?.toISOString() };
  }
  if (status === 404)
    return { ending: 'unequipped', detail: because("The provider has no such model. Correct the role's `model`.") };
  if (status) return { ending: 'refused', detail: because('The model provider said:') };
  return { ending: 'lost', detail: because('The model did not answer.') };
}

function resetIn(words: string) {
  const [, day, time] = /(\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/.exec(words) ?? [];
  const date = new Date(`${day}T${time}Z`);
  return Number.isNaN(date.getTime()) ? undefined : date;
}
