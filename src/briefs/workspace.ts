import type { Request } from '../pipeline/request.ts';
import { listing, paragraphs, section, type Part } from './prose.ts';

export const continuesWork = ({ from }: Request) => from.commit !== from.since;

/** The state in which a builder or doc writer finds its files. */
export const describeWorkspace = (request: Request): Part =>
  paragraphs(
    continuesWork(request) &&
      section('Earlier work', 'Your workspace holds the work so far, and `git diff base` shows it. Do not start over.'),
    listing(
      'Conflicted files',
      'Newer work was merged in, and git left markers in these. Keep the intent of both sides, and leave no marker.',
      request.from.conflicted,
    ),
  );
