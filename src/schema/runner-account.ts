/** The account that `slipway runner` creates, unless it is given another. */
export const RUNNER_ACCOUNT = 'slipway-runner';
