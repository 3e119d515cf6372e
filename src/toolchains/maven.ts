import type { Detector, Toolchain } from './toolchain.ts';

export const JAVA_PROXY_ADVICE =
  "Java does not use the sandbox's proxy, so its downloads fail there, even from an allowed host. Build offline, or set `sandbox.enabled: false`.";

const detect: Detector = (tree) => {
  if (!tree.has('pom.xml')) return undefined;
  const mvn = `${tree.has('mvnw') ? tree.launcher('mvnw') : 'mvn'} -B`;
  return {
    source: 'pom.xml',
    commands: {
      format: tree.text('pom.xml').includes('spotless-maven-plugin') ? `${mvn} spotless:apply` : undefined,
      // It builds too, and runs the checks that the POM binds to a phase.
      test: `${mvn} verify`,
    },
    provides: /^(mvn|\.\/mvnw)\s/,
    replaces: /^(mvn|\.\/mvnw)\s(.*\s)?(compile|test|package|verify|install)(\s|$)/,
    network: ['repo.maven.apache.org'],
    advice: JAVA_PROXY_ADVICE,
  };
};

export const maven: Toolchain = {
  extensions: ['java'],
  manifests: ['pom.xml'],
  lockfiles: [],
  detect,
  versions: undefined,
  tests: { names: ['*Test{,s}.java'] },
  downloads: undefined,
  clutter: { beside: { 'pom.xml': 'target' } },
  sandbox: { variables: ['JAVA_HOME'], installs: ['.sdkman/candidates'] },
  missing: undefined,
};
