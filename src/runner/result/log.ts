import { costLine } from '../../schema/run-log.ts';

/** The runner obeys `::name::` at the start of a line and `##[name]` anywhere in one. Neither survives this. */
export const asLogText = (text: string) =>
  text
    .split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/)
    .map((line) => `| ${line.replaceAll(/\p{Cc}|\p{Cf}/gu, ' ').replaceAll('##[', '## [')}\n`)
    .join('');

/** The only way in which text reaches the job log. */
export const log = (text: string) => void process.stdout.write(asLogText(text));

/** The one line without a bar. */
export const logCost = (costUsd: number) => void process.stdout.write(`${costLine(costUsd)}\n`);
