import { z } from 'zod';

/** What the App needs to run. `slipway serve` reads these from its environment. */
export const AppSettings = z.object({
  appId: z.int(),
  privateKey: z.string(),
  /** The first signs. The rest are old keys, which still verify. */
  journalKeys: z.array(z.string()).min(1),
  /** Absent in polling mode. */
  webhookSecret: z.string().optional(),
  apiUrl: z.url(),
  cacheDir: z.string(),
  host: z.string(),
  port: z.int(),
  /** Incoming webhooks of Mattermost or Slack. */
  notifyUrls: z.array(z.url()),
  /** Where the private key is kept, so that `doctor` can check that the runner cannot read it. */
  keyPath: z.string().optional(),
  logLevel: z.enum(['debug', 'info', 'warn', 'error', 'silent']),
  /** Works on repositories that have no workflow too, as the stand-in's runners need none. */
  withoutInit: z.boolean().optional(),
  /** Multiplies polling intervals, deadlines and rate windows. Below 1 only against the stand-in. */
  timeScale: z.number().positive(),
  /** The same for how long runners and CI are waited for, where that differs. */
  patienceScale: z.number().positive().optional(),
});
export type AppSettings = z.infer<typeof AppSettings>;
