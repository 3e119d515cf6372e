import { pushRemedy } from '../sections/push-remedy.ts';
import { codeBlock, plainLines } from '../text/escape.ts';
import { blocks } from '../text/markdown.ts';

/** For a job that cannot even be held, since GitHub refuses what the journal would say of it. */
export const unsavedComment = (detail: string) =>
  blocks(
    '## GitHub refuses to store this job',
    codeBlock(plainLines(detail, 4000), Infinity),
    `**Next:** ${pushRemedy(detail)}. Slipway keeps trying, and until then starts nothing and answers no command here.`,
  );
