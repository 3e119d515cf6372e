import type { Toolchain } from './toolchain.ts';

export const CENTRAL = 'repo.maven.apache.org';

/** Java ignores HOME and TMPDIR. Seatbelt does not take its IPv6 form of 127.0.0.1 for loopback. */
const JVM_OPTIONS = `-Duser.home='$HOME' -Djava.io.tmpdir='$TMPDIR' -Djava.net.preferIPv4Stack=true`;

// Java ignores HTTPS_PROXY too. Both sandboxes also give their proxy in parts, under the names that gcloud reads.
const GRADLE_OPTIONS = [
  ...['http', 'https'].flatMap((scheme) => [
    `-D${scheme}.proxyHost=127.0.0.1`,
    `-D${scheme}.proxyPort=$CLOUDSDK_PROXY_PORT`,
    `-D${scheme}.proxyUser=$CLOUDSDK_PROXY_USERNAME`,
    `-D${scheme}.proxyPassword=$CLOUDSDK_PROXY_PASSWORD`,
  ]),
  // For the wrapper's download.
  '-Djdk.http.auth.tunneling.disabledSchemes=',
].join(' ');

/** Maven fills in the `env.` names itself, but does not do so for a port. */
const mavenProxy = (scheme: string) =>
  `<proxy><id>slipway-${scheme}</id><protocol>${scheme}</protocol><host>127.0.0.1</host><port>$CLOUDSDK_PROXY_PORT</port>` +
  '<username>\\${env.CLOUDSDK_PROXY_USERNAME}</username><password>\\${env.CLOUDSDK_PROXY_PASSWORD}</password>' +
  '<nonProxyHosts>${NO_PROXY//,/|}</nonProxyHosts></proxy>';

/** Settings that the project put there itself are left alone. */
const PRELUDE = `if command -v java >/dev/null || [ -n "$JAVA_HOME" ]; then
  export JAVA_TOOL_OPTIONS="${JVM_OPTIONS}\${JAVA_TOOL_OPTIONS:+ $JAVA_TOOL_OPTIONS}"
  export GRADLE_OPTS="${GRADLE_OPTIONS}\${GRADLE_OPTS:+ $GRADLE_OPTS}"
  (
    wanted="<settings><proxies>${mavenProxy('http')}${mavenProxy('https')}</proxies></settings>"
    file="$HOME/.m2/settings.xml"
    draft="$file.$RANDOM"
    read -r found < "$file"
    [[ "$found" = "$wanted" || (-n "$found" && "$found" != *'<id>slipway-http<'*) ]] ||
      { mkdir -p "$HOME/.m2" && echo "$wanted" > "$draft" && mv -f "$draft" "$file"; }
  ) 2>/dev/null
fi`;

const GRADLE_TRIAL = `touch settings.gradle
cat > build.gradle <<'END'
repositories { mavenCentral() }
configurations { trial }
dependencies { trial 'org.opentest4j:opentest4j:1.3.0' }
tasks.register('download', Copy) { from configurations.trial; into 'jars' }
END
gradle --no-daemon --quiet download`;

export const javaSandbox: Toolchain['sandbox'] = {
  paths: { JAVA_HOME: undefined },
  installs: ['.sdkman/candidates'],
  prelude: PRELUDE,
  trials: [
    {
      name: 'Maven download',
      installed: ['mvn', '--version'],
      hosts: [CENTRAL],
      script: 'mvn -B -q org.apache.maven.plugins:maven-clean-plugin:3.2.0:help',
    },
    { name: 'Gradle download', installed: ['gradle', '--version'], hosts: [CENTRAL], script: GRADLE_TRIAL },
  ],
};
