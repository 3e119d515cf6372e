import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { orNothing } from '../../schema/or-nothing.ts';
import { askTool } from '../processes/tool.ts';

interface Listener {
  pid: number;
  port: number;
  /** The loopback address at which it answers. */
  address: '127.0.0.1' | '[::1]';
  /** If so, another program may have the same port on `localhost`, over IPv6. */
  isOnlyIPv4: boolean;
}

/** The TCP ports on which these processes listen. */
export const listenersAmong = async (pids: number[]) =>
  process.platform === 'linux' ? pids.flatMap((pid) => orNothing(() => fromProc(pid)) ?? []) : fromLsof(pids);

/** A process's `net` folder describes its own network namespace. */
function fromProc(pid: number): Listener[] {
  const files = readdirSync(`/proc/${pid}/fd`).map((fd) => orNothing(() => readlinkSync(`/proc/${pid}/fd/${fd}`)));
  return (['tcp', 'tcp6'] as const).flatMap((table) =>
    (orNothing(() => readFileSync(`/proc/${pid}/net/${table}`, 'utf8')) ?? '').split('\n').flatMap((row) => {
      const [, local = '', , state, , , , , , inode] = row.trim().split(/\s+/);
      if (state !== '0A' || !files.includes(`socket:[${inode}]`)) return [];
      // Java listens on 127.0.0.1 through an IPv6 socket.
      const isIPv4 = table === 'tcp' || local.startsWith('0000000000000000FFFF0000');
      return { pid, port: parseInt(local.slice(-4), 16), address: isIPv4 ? '127.0.0.1' : '[::1]', isOnlyIPv4: isIPv4 };
    }),
  );
}

async function fromLsof(pids: number[]): Promise<Listener[]> {
  const listing = await askTool('/usr/sbin/lsof', ['-nPw', '-iTCP', '-sTCP:LISTEN'], {});
  return [...(listing ?? '').matchAll(/^\S+ +(\d+) .* TCP (\S+):(\d+) \(LISTEN\)$/gm)]
    .filter(([, pid]) => pids.includes(Number(pid)))
    .map(([line, pid, host, port]) => ({
      pid: Number(pid),
      port: Number(port),
      address: host === '[::1]' ? host : '127.0.0.1',
      isOnlyIPv4: line.includes(' IPv4 '),
    }));
}
