import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { orNothing } from '../../schema/or-nothing.ts';

/** Every launch gets its own value of this variable, so a child that left its session is still known as ours. */
export const MARK = 'SLIPWAY_LAUNCH';

interface Process {
  pid: number;
  parent: number;
  group: number;
  marked: boolean;
}

/** Signals a process group, whatever carries its mark, and all that descends from either. */
export function signalTree(group: number, mark: string, signal: NodeJS.Signals) {
  const signalled = new Set<number>();
  // A process may fork between the listing and the signal, so list until nothing new turns up.
  for (let round = 0; round < 20; round++) {
    const fresh = treeOf(group, mark).filter((pid) => !signalled.has(pid));
    if (fresh.length === 0) return;
    for (const pid of fresh) {
      signalled.add(pid);
      orNothing(() => process.kill(pid, signal));
    }
  }
}

export function treeOf(group: number, mark: string) {
  const processes = (process.platform === 'linux' ? linuxProcesses : bsdProcesses)(`${MARK}=${mark}`);
  const tree = new Set(processes.filter((each) => each.marked || each.group === group).map(({ pid }) => pid));
  for (const member of tree) {
    for (const { pid, parent } of processes) if (parent === member) tree.add(pid);
  }
  return [...tree];
}

/** A process can end at any moment, or belong to another account, so any read of it may fail. */
function linuxProcesses(mark: string): Process[] {
  const ownStart = statOf('self').start;
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const stat = orNothing(() => statOf(pid));
      if (!stat || stat.start < ownStart) return [];
      const marked = orNothing(() => readFileSync(`/proc/${pid}/environ`).includes(mark)) ?? false;
      return { pid: Number(pid), parent: stat.parent, group: stat.group, marked };
    });
}

function statOf(pid: string) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { parent: Number(fields[1]), group: Number(fields[2]), start: Number(fields[19]) };
}

function bsdProcesses(mark: string): Process[] {
  const listing = execFileSync('/bin/ps', ['-xEww', '-o', 'pid=,ppid=,pgid=,command='], { maxBuffer: Infinity });
  return [...listing.toString().matchAll(/^ *(\d+) +(\d+) +(\d+) (.*)$/gm)].map(([line, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    marked: line.includes(mark),
  }));
}
