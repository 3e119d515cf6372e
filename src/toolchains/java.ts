import { CENTRAL, javaSandbox } from './java-sandbox.ts';
import type { Detector, Toolchain } from './toolchain.ts';

const detectMaven: Detector = (tree) => {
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
    network: [CENTRAL],
  };
};

const GRADLE_FILES = ['build.gradle.kts', 'build.gradle', 'settings.gradle.kts', 'settings.gradle'];

// Allowing GitHub would let a command send the repository to any account there, so that is a person's choice.
const WRAPPER_ADVICE =
  'The wrapper downloads Gradle from the host in gradle-wrapper.properties, which may redirect to GitHub. Add those hosts to sandbox.network, or install Gradle on the runner and use `gradle`.';

const detectGradle: Detector = (tree) => {
  const source = GRADLE_FILES.find(tree.has);
  if (!source) return undefined;
  const wrapped = tree.has('gradlew');
  // A daemon would be ended with the command that started it.
  const run = `${wrapped ? tree.launcher('gradlew') : 'gradle'} --no-daemon`;
  return {
    source,
    commands: {
      build: `${run} assemble`,
      format: /\bspotless\b/.test(tree.text(source)) ? `${run} spotlessApply` : undefined,
      test: `${run} check`,
    },
    provides: /^(gradle|\.\/gradlew)\s/,
    replaces:
      /^(gradle|\.\/gradlew)\s(.*\s)?(assemble|build|check|test|spotlessCheck)(\s|$)|^chmod \+x (\.\/)?gradlew$/,
    network: [CENTRAL, 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
    advice: wrapped ? WRAPPER_ADVICE : undefined,
  };
};

export const java: Toolchain = {
  extensions: ['java', 'kt', 'kts'],
  manifests: ['pom.xml', 'build.gradle', 'build.gradle.kts'],
  lockfiles: [],
  detect: [detectMaven, detectGradle],
  versions: undefined,
  tests: { names: ['*Test{,s}.{java,kt}'] },
  downloads: undefined,
  clutter: { always: ['.gradle/'], beside: { 'pom.xml': 'target' } },
  sandbox: javaSandbox,
  missing: undefined,
};
