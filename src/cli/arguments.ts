import { InvalidArgumentError } from 'commander';

const matching = (pattern: RegExp, advice: string) => (text: string) => {
  if (!pattern.test(text)) throw new InvalidArgumentError(advice);
  return text;
};

const between = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};

export const issueNumber = (text: string) =>
  Number(matching(/^#?[1-9]\d{0,9}$/, "Give the issue's number, such as 41.")(text).replace('#', ''));
export const portNumber = between(0, 65_535);
export const runnerCount = between(1, 32);
export const login = matching(/^\w[\w-]*$/, "Give the organisation's login, as in its address on GitHub.");
export const accountName = matching(/^[a-z_][a-z\d_-]{0,30}$/, 'Use lower-case letters, digits, - and _.');
export const webAddress = matching(/^https?:\/\/[^\s"?#/][^\s"?#]*$/, 'Give an address that starts with https://.');
export const actionReference = matching(
  /^(copy|[\w-]+(\/[\w.-]+)+@[\da-f]{40})$/,
  'Give owner/repo/action@sha, with all 40 digits of the commit, or "copy".',
);
