import { defineConfig } from 'vitest/config';

const project = (name, include, exclude = []) => ({
  test: { name, include, exclude: ['**/node_modules/**', ...exclude], testTimeout: 180_000, hookTimeout: 180_000 },
});

export default defineConfig({
  test: {
    projects: [
      project('quick', ['tests/**/*.test.ts'], ['tests/scenarios/**', 'tests/conformance/**']),
      project('scenarios', ['tests/scenarios/**/*.test.ts']),
      project('conformance', ['tests/conformance/**/*.test.ts']),
    ],
  },
});
