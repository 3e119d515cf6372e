// The agent that scenarios run. It passes its task to the test's script, and does as it is told.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';

const script = new URL(process.argv[2]);
// In the sandbox, the proxy is the only way out.
const proxy = process.argv[3] === 'sandboxed' && new URL(process.env.HTTP_PROXY);

async function tell(message) {
  const { hostname, port, username, password } = proxy || script;
  const login = btoa(decodeURIComponent(`${username}:${password}`));
  const headers = { host: script.host, 'proxy-authorization': `Basic ${login}` };
  const call = request({ hostname, port, path: script.href, method: 'POST', headers });
  const [response] = await once(call.end(JSON.stringify(message)), 'response');
  return json(response);
}

let next = await tell({ task: await json(process.stdin), workspace: process.cwd() });
while (next.run) {
  const { status, stdout, stderr } = spawnSync('bash', ['-c', next.run], { encoding: 'utf8' });
  next = await tell({ turn: next.turn, ran: { code: status, output: stdout + stderr } });
}
process.stdout.write(next.output, () => process.exit(next.code));
