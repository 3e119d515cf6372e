/** As GitHub labels its runners. */
export type System = 'macOS' | 'Linux';

export const SYSTEMS = { macos: 'macOS', linux: 'Linux' } as const satisfies Record<string, System>;

export function thisSystem(): System {
  if (process.platform === 'darwin') return 'macOS';
  if (process.platform === 'linux') return 'Linux';
  throw new Error(`Slipway's services run on macOS and Linux, not on ${process.platform}.`);
}
