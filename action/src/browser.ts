// The browser's driver: a program of its own, so that it runs in the sandbox and costs other orders nothing.
import { json } from 'node:stream/consumers';
import { drive } from '../../src/runner/browser/driver/drive.ts';
import { BrowserRequest } from '../../src/runner/browser/protocol.ts';

try {
  const reply = await drive(BrowserRequest.parse(await json(process.stdin)));
  // The servers are still up. The launcher ends them once this process is gone.
  process.stdout.write(JSON.stringify(reply), () => process.exit(0));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
