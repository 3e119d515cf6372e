import { JAVA_PROXY_ADVICE } from './maven.ts';
import type { Detector, Toolchain } from './toolchain.ts';

const BUILD_FILES = ['build.gradle.kts', 'build.gradle', 'settings.gradle.kts', 'settings.gradle'];

// Allowing GitHub would let a command send the repository to any account there, so that is a person's choice.
const WRAPPER_ADVICE =
  'The wrapper downloads Gradle from the host in gradle-wrapper.properties, which may redirect to GitHub. Add those hosts to sandbox.network, or install Gradle on the runner and use `gradle`.';

const detect: Detector = (tree) => {
  const source = BUILD_FILES.find(tree.has);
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
    network: ['repo.maven.apache.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
    advice: wrapped ? `${JAVA_PROXY_ADVICE} ${WRAPPER_ADVICE}` : JAVA_PROXY_ADVICE,
  };
};

export const gradle: Toolchain = {
  extensions: ['java', 'kt', 'kts'],
  manifests: ['build.gradle', 'build.gradle.kts'],
  lockfiles: [],
  detect,
  versions: undefined,
  tests: { names: ['*Test{,s}.{java,kt}'] },
  downloads: undefined,
  clutter: { always: ['.gradle/'] },
  sandbox: { variables: ['JAVA_HOME'], installs: ['.sdkman/candidates'] },
  missing: undefined,
};
