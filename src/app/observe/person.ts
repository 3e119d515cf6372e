import type { User } from '../../github/fields.ts';
import type { Person } from '../../pipeline/people/reviews.ts';
import type { RepoContext } from '../context.ts';

/** Asked afresh each time, since access can be withdrawn. No bot has any. */
export const personOf = async ({ client }: RepoContext, user: User): Promise<Person> => ({
  ...user,
  permission: user.isBot ? 'none' : await client.permission(user.login),
});
