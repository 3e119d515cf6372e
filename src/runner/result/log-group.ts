import { group } from '@actions/core';
import type { Role } from '../../schema/role.ts';

/** A title does not pass through `asLogText`, so it is always one of these. */
type Title = 'Baseline' | 'Checks' | 'Pages' | `Agent: ${Role}` | 'Collecting the work' | 'Upload';

/** Folds what one step of an order logs. Groups cannot be nested. */
export const logGroup: <T>(title: Title, step: () => Promise<T>) => Promise<T> = group;
