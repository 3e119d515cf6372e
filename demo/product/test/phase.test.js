import assert from 'node:assert/strict';
import { test } from 'node:test';
import { phaseAt } from '../src/phase.js';

test('a solar eclipse falls on a new moon', () => {
  const { name, lit } = phaseAt(new Date('2024-04-08T18:17Z'));
  assert.equal(name, 'New moon');
  assert.ok(lit < 0.01);
});

test('a lunar eclipse falls on a full moon', () => {
  const { name, lit } = phaseAt(new Date('2025-03-14T06:58Z'));
  assert.equal(name, 'Full moon');
  assert.ok(lit > 0.99);
});

test('dates before 2000 count back from it', () => {
  assert.equal(phaseAt(new Date('1969-07-20T20:17Z')).name, 'Waxing crescent');
});
