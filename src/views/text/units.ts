export const dollars = (usd: number) => `$${usd.toFixed(2)}`;

/** A limit or an estimate, without cents that mean nothing. */
export const roundDollars = (usd: number) => dollars(usd).replace(/\.00$/, '');

export function minutes(ms: number): string {
  const whole = Math.floor(ms / 60_000);
  return whole < 60 ? `${whole}m` : `${Math.floor(whole / 60)}h ${whole % 60}m`;
}

export const count = (number: number, one: string, many = `${one}s`) => `${number} ${number === 1 ? one : many}`;

export const utc = (iso: string) => `${iso.slice(0, 16).replace('T', ' ')} UTC`;

/** For a single run, which may take less than a minute. */
export const duration = (seconds: number) => (seconds < 60 ? `${Math.floor(seconds)}s` : minutes(seconds * 1000));

export const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
