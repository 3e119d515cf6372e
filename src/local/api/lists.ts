import type { Dated } from '../state/records.ts';
import type { StandInState } from '../state/state.ts';
import type { Reply } from './reply.ts';
import { queryOf, type ApiCall } from './route.ts';

/** One page of `items`, linked to the others. With a `key`, it goes in an object that also counts them. */
export function page<T>(
  call: ApiCall,
  items: T[],
  shape: (standIn: StandInState, item: T) => unknown,
  key?: string,
): Reply {
  const query = queryOf(call);
  const size = Math.min(Math.max(Number(query.per_page) || 30, 1), 100);
  const number = Math.max(Number(query.page) || 1, 1);
  const last = Math.ceil(items.length / size);
  const neighbours = {
    ...(number > 1 && { prev: number - 1, first: 1 }),
    ...(number < last && { next: number + 1, last }),
  };
  const link = Object.entries(neighbours)
    .map(([rel, to]) => {
      const url = new URL(call.url);
      url.searchParams.set('page', String(to));
      return `<${url.href}>; rel="${rel}"`;
    })
    .join(', ');
  const shown = items.slice((number - 1) * size, number * size).map((item) => shape(call.standIn, item));
  const body = key ? { total_count: items.length, [key]: shown } : shown;
  return { status: 200, body, headers: link ? { link } : {} };
}

/** Applies `since`, `sort` and `direction` to rows in order of creation. */
export function arranged<T extends Dated>(call: ApiCall, rows: T[], usual: 'asc' | 'desc') {
  const { since, sort, direction = usual } = queryOf(call);
  const from = since ? Date.parse(since) : 0;
  const kept = rows.filter((row) => Date.parse(row.updatedAt) >= from);
  if (sort === 'updated') kept.sort((a, b) => Date.parse(a.updatedAt) - Date.parse(b.updatedAt));
  return direction === 'desc' ? kept.reverse() : kept;
}

/** Keeps the rows that agree with each of these query parameters, where given. */
export function filtered<T>(call: ApiCall, rows: T[], filters: Record<string, (row: T) => unknown>) {
  const asked = Object.entries(filters).filter(([name]) => call.url.searchParams.has(name));
  const agrees = (row: T) =>
    asked.every(([name, valuesOf]) =>
      [valuesOf(row)].flat().some((value) => String(value) === call.url.searchParams.get(name)),
    );
  return rows.filter(agrees);
}

/** The last row for each key. */
export const latestBy = <T>(rows: T[], keyOf: (row: T) => string) => [
  ...new Map(rows.map((row) => [keyOf(row), row])).values(),
];
