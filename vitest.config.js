import { defineConfig } from 'vitest/config';

const project = (name, include, { exclude = [], ...rest } = {}) => ({
  test: {
    name,
    include,
    exclude: ['**/node_modules/**', ...exclude],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    ...rest,
  },
});

// The test stack fails a stalled job by itself, with a report, so this timeout is only the last resort.
const endToEnd = { globalSetup: 'tests/support/stack/setup.ts', testTimeout: 600_000 };

// These start the Action many times over.
const SLOW_RUNNER =
  'tests/runner/{broken-environment,doctor,finishing,java,not-the-builder,services,submodules}.test.ts';

export default defineConfig({
  test: {
    // Tests spend much of their time waiting for other processes.
    maxWorkers: '100%',
    projects: [
      project('quick', ['tests/**/*.test.ts'], {
        exclude: ['tests/scenarios/**', 'tests/conformance/**', 'tests/soak/**', SLOW_RUNNER],
      }),
      project('runner', [SLOW_RUNNER]),
      project('scenarios', ['tests/scenarios/**/*.test.ts'], endToEnd),
      project('soak', ['tests/soak/**/*.test.ts'], endToEnd),
      project('conformance', ['tests/conformance/**/*.test.ts'], endToEnd),
    ],
  },
});
