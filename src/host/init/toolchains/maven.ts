import { type Detector, JAVA_PROXY_ADVICE } from './toolchain.ts';

export const maven: Detector = (tree) => {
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
