import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answer, bash, inTurns } from '../support/model-server.ts';
import { has, hasSandbox } from '../support/needs.ts';
import { startRegistry } from '../support/registry.ts';
import { withClaude } from './with-claude.ts';
import { check, SANDBOXED, World } from './world.ts';

const pom = (name, rest = '') =>
  `<project><modelVersion>4.0.0</modelVersion><groupId>acme</groupId><artifactId>${name}</artifactId><version>1</version><packaging>pom</packaging>${rest}</project>`;

const TOOLS = ['mvn', 'gradle']
  .filter((name) => has(name))
  .map((name) => [name, spawnSync('which', [name], { encoding: 'utf8' }).stdout.trim()]);

const PROJECTS = {
  mvn: (url) => ({
    files: {
      'pom.xml': pom(
        'app',
        `<parent><groupId>acme</groupId><artifactId>base</artifactId><version>1</version><relativePath/></parent>
        <repositories><repository><id>central</id><url>${url}</url></repository></repositories>`,
      ),
    },
    run: 'rm -rf ~/.m2/repository && mvn -B -q validate && test -f ~/.m2/repository/acme/base/1/base-1.pom',
  }),
  gradle: (url) => ({
    files: {
      'settings.gradle': '',
      'build.gradle': `plugins { id 'java' }
        repositories { maven { url = '${url}'; allowInsecureProtocol = true } }
        dependencies { implementation platform('acme:base:1') }`,
      'src/main/java/App.java': 'class App {}',
    },
    // Java itself keeps loopback off any proxy, unless this is empty.
    run: 'rm -rf build ~/.gradle/caches/modules-2 && gradle --no-daemon -q -Dhttp.nonProxyHosts= assemble && test -d ~/.gradle && ls build/libs',
  }),
};

describe.skipIf(!hasSandbox() || TOOLS.length === 0)('Java', () => {
  test.for(TOOLS)("%s downloads through each sandbox's proxy, into the order's home", async ([name, path]) => {
    const registry = await startRegistry();
    registry.put('acme/base/1/base-1.pom', pom('base'));
    const { files, run } = PROJECTS[name](registry.url);
    const world = new World(files);
    world.env.PATH = `${world.dispatch().env.PATH}:${dirname(path)}`;
    const { agent, requests } = await withClaude(world, inTurns(bash(`bash -c '${run}' && echo built`), answer({})));
    // On Linux, a host without a port is reached only through the proxy.
    const sandbox = { ...SANDBOXED, network: ['127.0.0.1'] };

    const { checks } = await world.run({ sandbox, checks: [check(run)], agent: agent('evaluator') });
    expect(checks[0].status, checks[0].output).toBe('passed');
    expect(requests.at(-1).results[0]).toMatch(/built$/m);
    expect(registry.requests.filter((url) => url.endsWith('.pom'))).toHaveLength(2);
  });
});
