import { isDeepStrictEqual } from 'node:util';
import type { Snapshot } from '../../schema/change.ts';
import { textOf } from '../../toolchains/common/manifests.ts';
import { fromToolchains } from '../../toolchains/toolchains.ts';
import type { Fault } from '../red.ts';

const SETTINGS = fromToolchains(({ tests }) => tests?.settings);

export async function changedTestConfig(paths: string[], before: Snapshot, after: Snapshot): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const file of paths) {
    const extractors = SETTINGS.filter(([path]) => path.test(file));
    if (extractors.length === 0) continue;
    const [was, now] = [await textOf(before, file), await textOf(after, file)];
    if (extractors.every(([, extract]) => isDeepStrictEqual(extract(was), extract(now)))) continue;
    const detail = `Undo your change to the settings in ${file} that decide how tests run.`;
    faults.push({ file, title: 'Test configuration changed', detail });
  }
  return faults;
}
