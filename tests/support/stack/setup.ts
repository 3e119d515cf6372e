import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Builds the Action once, and lets all runners share the package managers' slow answers about their registries. */
export default function setup(project) {
  execFileSync(process.execPath, ['scripts/build.js'], { stdio: 'inherit' });
  const registries = mkdtempSync(join(tmpdir(), 'stack-registries-'));
  project.provide('registries', registries);
  return () => rmSync(registries, { recursive: true, force: true });
}
