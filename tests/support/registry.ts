import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Serves files on loopback as a registry would, and notes what is asked for. */
export async function startRegistry() {
  const root = mkdtempSync(join(tmpdir(), 'registry-'));
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    const file = join(root, url.replace(/\/$/, '/index.html'));
    if (!existsSync(file) || !statSync(file).isFile()) return void response.writeHead(404).end();
    response.writeHead(200, { 'content-type': file.endsWith('.html') ? 'text/html' : 'application/octet-stream' });
    response.end(readFileSync(file));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(root, { recursive: true });
  });
  const put = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  const run = (program, ...args) => execFileSync(program, args, { cwd: root });
  return { url: `http://127.0.0.1:${server.address().port}`, requests, put, run };
}

/** A registry with the packages that `doctor` downloads, and the variables that lead npm, pip and Go to it. */
export async function registryForDoctor() {
  const { url, requests, put, run } = await startRegistry();
  const ms = { name: 'ms', version: '2.1.3' };
  put('package/package.json', JSON.stringify(ms));
  run('tar', '-czf', 'ms.tgz', 'package');
  put('ms', JSON.stringify({ name: 'ms', versions: { [ms.version]: { ...ms, dist: { tarball: `${url}/ms.tgz` } } } }));

  const wheel = 'six-1.17.0-py3-none-any.whl';
  put('six-1.17.0.dist-info/METADATA', 'Metadata-Version: 2.1\nName: six\nVersion: 1.17.0\n');
  put('six-1.17.0.dist-info/WHEEL', 'Wheel-Version: 1.0\n');
  put('simple/six/index.html', `<!doctype html><a href="/${wheel}">${wheel}</a>`);

  const module = 'golang.org/x/sync';
  put(`${module}/@v/v0.1.0.info`, '{"Version":"v0.1.0"}');
  for (const path of [`${module}/@v/v0.1.0.mod`, `${module}@v0.1.0/go.mod`]) put(path, `module ${module}\n`);

  // Git makes the zip files, since every test has it.
  run('git', 'init', '--quiet');
  run('git', 'add', '.');
  const tree = String(run('git', 'write-tree')).trim();
  run('git', 'archive', '--format=zip', `--output=${wheel}`, tree, 'six-1.17.0.dist-info');
  run('git', 'archive', '--format=zip', `--output=${module}/@v/v0.1.0.zip`, tree, `${module}@v0.1.0`);
  const env = { npm_config_registry: url, PIP_INDEX_URL: `${url}/simple`, GOPROXY: url, GOSUMDB: 'off' };
  return { requests, env };
}
