import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const program = fileURLToPath(new URL('../moon.js', import.meta.url));
const moon = (...args) => spawnSync(process.execPath, [program, ...args], { encoding: 'utf8' });

test("with no date, it shows tonight's moon", () => {
  assert.match(moon().stdout, /[█░]{22}[^]*\d% lit/);
});

test('it counts the days to the next full moon', () => {
  assert.match(moon('2025-03-07').stdout, /Full moon in 7 days/);
});

test('a date that does not exist is refused', () => {
  for (const day of ['2025-02-30', 'tomorrow']) {
    const { status, stderr } = moon(day);
    assert.equal(status, 1);
    assert.match(stderr, /Write it like 1969-07-20/);
  }
});
