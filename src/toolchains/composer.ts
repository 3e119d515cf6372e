import { parseJson, wholeText } from './common/manifests.ts';
import { pathsNamed } from './common/names.ts';
import type { Toolchain } from './toolchain.ts';

export const composer: Toolchain = {
  extensions: ['php'],
  manifests: ['composer.json'],
  lockfiles: ['composer.lock'],
  detect: undefined,
  versions: { sources: [], reflowed: { 'composer.json': parseJson } },
  tests: { names: ['*Test{,s}.php'], settings: [[pathsNamed(['phpunit.xml*']), wholeText]] },
  downloads: undefined,
  clutter: undefined,
  sandbox: undefined,
  missing: undefined,
};
