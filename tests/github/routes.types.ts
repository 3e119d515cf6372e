// Never run: `npm run typecheck` fails if one of these mistakes compiles.
import type { Api } from '../../src/github/api.ts';
import { Ignored } from '../../src/github/fields.ts';

declare const repository: Api;
declare const app: Api<object>;

const PULL = 'GET /repos/{owner}/{repo}/pulls/{pull_number}';
const MERGE = 'PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge';
const CHECK = 'PATCH /repos/{owner}/{repo}/check-runs/{check_run_id}';
const misspelt = { merge_mehtod: 'squash' };

await repository.get(PULL, { pull_number: 1 }, Ignored);
await repository.write(MERGE, { pull_number: 1, merge_method: 'squash' }, Ignored);
await repository.write(CHECK, { check_run_id: 1, conclusion: 'success' }, Ignored);

// @ts-expect-error A wrong path.
await repository.get('GET /repos/{owner}/{repo}/pull/{pull_number}', { pull_number: 1 }, Ignored);
// @ts-expect-error A write, made as a read.
await repository.get(MERGE, { pull_number: 1 }, Ignored);
// @ts-expect-error A missing parameter.
await repository.get(PULL, {}, Ignored);
// @ts-expect-error No repository, where none is filled in.
await app.get(PULL, { pull_number: 1 }, Ignored);
// @ts-expect-error A wrong value.
await repository.write(MERGE, { pull_number: 1, merge_method: 'fast-forward' }, Ignored);
// @ts-expect-error A misspelt parameter.
await repository.write(MERGE, { pull_number: 1, merge_mehtod: 'squash' }, Ignored);
// @ts-expect-error The same, in a spread.
await repository.write(MERGE, { pull_number: 1, ...misspelt }, Ignored);
// @ts-expect-error The same, on a route that is described as taking any name.
await repository.write(CHECK, { check_run_id: 1, conclusoin: 'success' }, Ignored);
// @ts-expect-error The same, deeper in the body.
await repository.write(CHECK, { check_run_id: 1, output: { summary: '', titel: '' } }, Ignored);
