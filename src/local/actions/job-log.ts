import { appendFileSync, writeFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';

/** Keeps a job's log and summary as GitHub does: each line of the log dated, and secrets masked in both. */
export function openJobLog(file: string, secrets: string[]) {
  let masks: string[] = [];
  function addMask(secret: string) {
    const lines = secret.split(/[\r\n]/).map((line) => line.trim());
    // Longest first, since one secret may hold another.
    masks = [...masks, ...lines.filter(Boolean)].toSorted((a, b) => b.length - a.length);
  }
  const masked = (text: string) => masks.reduce((clean, secret) => clean.replaceAll(secret, '***'), text);

  secrets.forEach(addMask);
  writeFileSync(file, '');
  return {
    log: (line: string) => {
      const secret = /^\s*::add-mask::(.*)/s.exec(line)?.[1];
      if (secret === undefined) appendFileSync(file, `${new Date().toISOString()} ${masked(line)}\n`);
      else addMask(secret.replaceAll(/%(0D|0A|25)/g, decodeURIComponent));
    },
    keepSummary: async (written: string) => writeFile(`${file}.md`, masked(await readFile(written, 'utf8'))),
  };
}
