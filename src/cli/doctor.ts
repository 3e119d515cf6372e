import { diagnoseApp, obstacle } from '../host/diagnose.ts';
import { repositoryFrom } from '../host/repository.ts';
import { readSettings } from '../host/settings.ts';
import { oneLine } from '../host/terminal.ts';
import type { Diagnosis } from '../schema/result.ts';

export async function doctor({ repo, json }: { repo?: string; json?: boolean }): Promise<void> {
  const repository = await repositoryFrom(repo, process.cwd());
  const diagnoses = await readSettings().then(
    (settings) => diagnoseApp(settings, repository),
    (error: Error) => [obstacle('Settings', error)],
  );
  const healthy = diagnoses.every(({ status }) => status !== 'fail');
  if (!healthy) process.exitCode = 1;
  if (json) return console.log(JSON.stringify(diagnoses));

  const next = healthy
    ? "comment `/slipway doctor` on an issue to check the runner's model key, sandbox and browser. Then open a Concept issue."
    : 'make the fixes above, and run `slipway doctor` again.';
  console.log(`${table(diagnoses)}\n\nNext: ${next}`);
}

function table(diagnoses: Diagnosis[]): string {
  const width = Math.max(...diagnoses.map(({ name }) => name.length));
  const row = (status: string, name: string, text: string) =>
    `${status.padEnd(4)}  ${name.padEnd(width)}  ${oneLine(text)}`;
  return diagnoses
    .flatMap(({ status, name, detail, fix }) => [
      row(status, name, detail),
      ...(fix ? [row('', '', `Fix: ${fix}`)] : []),
    ])
    .join('\n');
}
