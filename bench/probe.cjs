// Loaded into a measured process. It tells the process's usage when asked, and logs it on exit.
const { appendFileSync, existsSync, readFileSync } = require('node:fs');

const TICK_MS = 10;

/** Only Linux tells the CPU time of the children that have ended, such as git. */
function childrenMs() {
  if (!existsSync('/proc/self/stat')) return 0;
  const fields = readFileSync('/proc/self/stat', 'latin1').split(') ').at(-1).split(' ');
  return (Number(fields[13]) + Number(fields[14])) * TICK_MS;
}

function usage() {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  // Linux carries `maxRSS` over from the parent, through fork and exec.
  const own = existsSync('/proc/self/status') && /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'latin1'))[1];
  return { cpuMs: (userCPUTime + systemCPUTime) / 1000 + childrenMs(), peakMb: Number(own || maxRSS) / 1024 };
}

if (process.send) process.on('message', () => process.send(usage())).channel.unref();
const { USAGE_LOG } = process.env;
if (USAGE_LOG) process.on('exit', () => appendFileSync(USAGE_LOG, `${JSON.stringify(usage())}\n`));
