import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';

export type Variables = Record<string, string | undefined>;

/** Where `slipway setup` keeps the App's settings and key. */
export function homeOf(env: Variables) {
  const dir = resolve(env.SLIPWAY_HOME || join(homedir(), '.config', 'slipway'));
  return { dir, settings: join(dir, 'settings.env'), key: join(dir, 'private-key.pem'), log: join(dir, 'serve.log') };
}

export type Home = ReturnType<typeof homeOf>;

export async function readVariables(file: string): Promise<Variables> {
  return existsSync(file) ? { ...parseEnv(new TextDecoder().decode(await readFile(file))) } : {};
}

/** Sets some variables, and leaves the file's other lines as a person wrote them. */
export async function saveVariables(file: string, variables: Record<string, string>): Promise<void> {
  const lines = existsSync(file) ? (await readFile(file, 'utf8')).trim().split(/\r?\n/) : [];
  const kept = lines.filter((line) => !Object.keys(parseEnv(line)).some((name) => name in variables));
  const set = Object.entries(variables).map(([name, value]) => `${name}="${value}"`);
  await writePrivately(file, `${[...kept, ...set].join('\n')}\n`);
}

/** Readable by its owner alone from the first byte, and never seen half written. */
export async function writePrivately(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${process.pid}`;
  await writeFile(draft, text, { mode: 0o600, flag: 'wx' });
  await rename(draft, file);
}
