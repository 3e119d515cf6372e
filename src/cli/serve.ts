import { once } from 'node:events';
import { startApp } from '../app/start.ts';
import { readSettings } from '../host/settings.ts';
import { interruption } from './interruption.ts';

export async function serve(): Promise<void> {
  const settings = await readSettings();
  const signalled = once(interruption(), 'abort');
  const app = await startApp(settings).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'EADDRINUSE') {
      throw new Error(`Port ${settings.port} is taken. Slipway may be running already; if not, set PORT to another.`);
    }
    if (error.syscall !== 'listen' && error.syscall !== 'getaddrinfo') throw error;
    throw new Error(`${error.message}. Set HOST to an address of this machine, and PORT to one above 1023.`);
  });
  console.log(`Slipway is ${settings.webhookSecret ? 'receiving webhooks' : 'polling GitHub'}, and serves ${app.url}`);

  await signalled;
  await app.stop();
}
