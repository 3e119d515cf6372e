import { wholeText } from './common/manifests.ts';
import { pathsNamed } from './common/names.ts';
import type { Toolchain } from './toolchain.ts';

export const ruby: Toolchain = {
  extensions: ['rb'],
  manifests: ['Gemfile'],
  lockfiles: ['Gemfile.lock'],
  detect: undefined,
  versions: undefined,
  tests: { names: ['test_*.rb'], settings: [[pathsNamed(['.rspec*']), wholeText]] },
  downloads: undefined,
  clutter: undefined,
  sandbox: { paths: { RBENV_ROOT: '.rbenv' } },
  missing: undefined,
};
