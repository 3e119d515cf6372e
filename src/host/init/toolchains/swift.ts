import type { Detector } from './toolchain.ts';

export const swift: Detector = (tree) => {
  if (!tree.has('Package.swift')) return undefined;
  const downloads = /\.package\([^)]*url:/.test(tree.text('Package.swift'));
  return {
    source: 'Package.swift',
    // SwiftPM's own sandbox cannot start inside another.
    commands: { build: 'swift build --disable-sandbox', test: 'swift test --disable-sandbox' },
    replaces: /^swift (build|test)\b/,
    advice: downloads ? "List the hosts of Package.swift's dependencies under sandbox.network." : undefined,
  };
};
