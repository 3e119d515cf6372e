import { once } from 'node:events';
import { startApp } from '../app/start.ts';
import { readSettings } from '../host/settings.ts';

export async function serve(): Promise<void> {
  const settings = await readSettings();
  const signalled = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  const app = await startApp(settings).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE') throw error;
    throw new Error(`Port ${settings.port} is taken. Slipway may be running already; if not, set PORT to another.`);
  });
  console.log(`Slipway is ${settings.webhookSecret ? 'receiving webhooks' : 'polling GitHub'}, and serves ${app.url}`);

  // The same signal again ends the process at once, which the journal makes safe.
  await signalled;
  await app.stop();
}
