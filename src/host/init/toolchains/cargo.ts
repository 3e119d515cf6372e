import type { Detector } from './toolchain.ts';

export const cargo: Detector = (tree, ci) => {
  if (!tree.has('Cargo.toml')) return undefined;
  // A member that CI leaves out may not build with the rest.
  const excluded = ci.find((run) => /^cargo test .*--exclude/.test(run))?.match(/ --exclude[ =]\S+/g) ?? [];
  const all = /^\[workspace[\].]/m.test(tree.text('Cargo.toml')) ? ` --workspace${excluded.join('')}` : '';
  const formats = ['rustfmt.toml', '.rustfmt.toml'].some(tree.has) || ci.some((run) => run.includes('cargo fmt'));
  const hasMirror = tree.text('.cargo/config.toml').includes('replace-with');
  return {
    source: 'Cargo.toml',
    commands: {
      setup: 'cargo fetch',
      build: `cargo build${all}`,
      format: formats ? 'cargo fmt --all' : undefined,
      test: `cargo test${all}`,
    },
    provides: /^cargo (clippy|fmt|doc)(\s|$)/,
    replaces: /^cargo (fetch|build|check|test)(\s|$)/,
    network: hasMirror ? [] : ['index.crates.io', 'static.crates.io'],
    advice: hasMirror ? 'List the hosts of the registry in .cargo/config.toml under sandbox.network.' : undefined,
  };
};
