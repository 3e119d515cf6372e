const MARKER = /\[(?:skip ci|ci skip|no ci|skip actions|actions skip)\]|\n\n\nskip-checks: ?true\s*$/i;

/** Whether a head with this message starts no workflow on `push` or `pull_request`. Other events take no notice. */
export const skipsWorkflows = (message: string) => MARKER.test(message);
