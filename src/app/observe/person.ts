import type { User } from '../../github/fields.ts';
import type { Person } from '../../pipeline/reviews.ts';
import type { Site } from '../site.ts';

/** Asked afresh each time, since access can be withdrawn. No bot has any. */
export const personOf = async ({ client }: Site, user: User): Promise<Person> => ({
  ...user,
  permission: user.isBot ? 'none' : await client.permission(user.login),
});
