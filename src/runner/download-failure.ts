const SIGNS = [
  /\b(ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ESOCKETTIMEDOUT|ECONNRESET|ECONNREFUSED|ENETUNREACH|EHOSTUNREACH|ERR_SOCKET_TIMEOUT)\b/,
  /\b(E|ERR_PNPM_FETCH_)(429|50[0234])\b|ERR_PNPM_META_FETCH_FAIL|npm (error|ERR!) network|socket hang up/,
  /could(n't| not) resolve host|failure in name resolution|nodename nor servname|network is unreachable|no such host/i,
  /NewConnectionError|ReadTimeoutError|ProxyError|Max retries exceeded|error sending request|spurious network error/,
  /download of config\.json failed|dial tcp|TLS handshake timeout|connection timed out|connection reset by peer|curl: \((6|7|28|35|52|56)\)/i,
  /429 Too Many Requests|502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out/i,
];

/** Whether a failed set-up blames the network. A package that does not exist is the work's fault, and is not among these. */
export const isDownloadFailure = (output: string) => SIGNS.some((sign) => sign.test(output));
