import type { Endpoints } from '@octokit/types';

/** A method and a path, as GitHub's reference writes them. */
export type Route<Method extends string = string> = Extract<keyof Endpoints, `${Method} /${string}`>;

export type ReplyOf<R extends Route> = Endpoints[R]['response']['data'];

/** Some routes are described as taking any name at all, which would let a misspelt one through. */
type Named<T, Omitted> = { [K in keyof T as string extends K ? never : Exclude<K, Omitted>]: T[K] };

/** A route's path, query and body parameters, except those in `Scope`. */
export type ParamsOf<R extends Route, Scope = object> = Named<Endpoints[R]['parameters'], keyof Scope>;

/** TypeScript itself refuses an unknown name only in a literal, and not in a variable or a spread. */
export type Exact<Given, Known> = Known & { [K in keyof Given]: K extends keyof Known ? unknown : never };
