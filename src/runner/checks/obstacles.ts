import { missingFor } from '../../guards/missing.ts';
import { countTests } from '../../guards/test-count.ts';
import { failureReports, withoutPasses } from '../../schema/failing-lines.ts';
import type { CheckResult, Obstacle } from '../../schema/result.ts';
import { NO_SPACE } from '../../schema/run-log.ts';

const DOWNLOAD_FAILURES = [
  /\b(ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ESOCKETTIMEDOUT|ECONNRESET|ECONNREFUSED|ENETUNREACH|EHOSTUNREACH|ERR_SOCKET_TIMEOUT)\b/,
  /\b(E|ERR_PNPM_FETCH_)(429|50[0234])\b|ERR_PNPM_META_FETCH_FAIL|npm (error|ERR!) network|socket hang up/,
  /could(n't| not) resolve host|failure in name resolution|nodename nor servname|network is unreachable|no such host/i,
  /NewConnectionError|ReadTimeoutError|ProxyError|Max retries exceeded|error sending request|spurious network error/,
  /download of config\.json failed|dial tcp|TLS handshake timeout|connection timed out|connection reset by peer|curl: \((6|7|28|35|52|56)\)/i,
  /429 Too Many Requests|502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out/i,
];
/** Tests speak of timeouts and 503s for reasons of their own, so only a connection that was never made counts. */
const NO_CONNECTION =
  /getaddrinfo (ENOTFOUND|EAI_AGAIN)|\b(ECONNREFUSED|ENETUNREACH|EHOSTUNREACH)\b|fetch failed|connect to the Docker daemon|connection refused|could(n't| not) resolve host|failure in name resolution|nodename nor servname|network is unreachable|no such host|UnknownHostException|curl: \([67]\)/i;
const PORT_TAKEN =
  /\blisten EADDRINUSE\b|address already in use|port \d+ is (already )?in use|port is already allocated/i;

/** How Xcode's tools, and old builds of uv, fail when Seatbelt refuses them a service of the system. */
const NO_MAC_SERVICE = /CoreSimulatorService connection became invalid|^Attempted to create a NULL object/;

/** Whether a failed set-up blames the network. A package that does not exist is the work's fault, and is not among these. */
export const isDownloadFailure = (output: string) => DOWNLOAD_FAILURES.some((sign) => sign.test(output));

interface Circumstances {
  wasStopped: boolean;
  /** The hosts that the sandbox refused while it ran. */
  refused: string[];
  /** Whether other orders and programs share its ports. */
  sharesPorts: boolean;
}

/** What kept a failed command from doing its work at all, if anything did. */
export function obstacleTo(
  failed: Pick<CheckResult, 'kind' | 'run' | 'status' | 'output'>,
  { wasStopped, refused, sharesPorts }: Circumstances,
): Obstacle | undefined {
  const lines = withoutPasses(failed.output);
  const saying = (kind: Obstacle['kind'], says: (line: string) => boolean, among = lines) => {
    const line = among.find(says)?.trim();
    return line === undefined ? undefined : { kind, what: line };
  };
  const noSpace = saying('space', (line) => NO_SPACE.test(line));
  if (noSpace) return noSpace;
  const taken = sharesPorts && saying('port', (line) => PORT_TAKEN.test(line) && !/\b(trying|instead)\b/i.test(line));
  if (taken) return taken;
  const noService = saying('sandbox', (line) => NO_MAC_SERVICE.test(line));
  if (noService) return noService;
  if (wasStopped) return { kind: 'time', what: '' };
  const missing = missingFor(failed);
  if (missing) return { kind: missing.kind, what: missing.name.slice(0, 300) };
  if (failed.kind === 'service') return { kind: 'exit', what: '' };

  // A tool that fails for another reason may also have been refused its telemetry.
  const showsRefusal = (line: string) =>
    /\b403\b|proxy|tunnel/i.test(line) || refused.some((host) => line.includes(host));
  if (refused.length > 0 && (lines.length === 0 || lines.some(showsRefusal)))
    return { kind: 'refused', what: refused.join(', ').slice(0, 300) };
  return saying(
    'network',
    (line) => NO_CONNECTION.test(line) || (failed.kind === 'setup' && isDownloadFailure(line)),
    countTests(failed.output) ? failureReports(failed.output) : lines,
  );
}
