import assert from 'node:assert/strict';
import { test } from 'node:test';
import { draw } from '../src/draw.js';

const equatorOf = (cycle) => draw(cycle).split('\n')[5];

test('a new moon is all shadow, and a full moon all light', () => {
  assert.doesNotMatch(draw(0), /█/);
  assert.doesNotMatch(draw(0.5), /░/);
});

test('the moon waxes from the right and wanes to the left', () => {
  assert.equal(equatorOf(0.25), '░░░░░░░░░░░███████████');
  assert.equal(equatorOf(0.75), '███████████░░░░░░░░░░░');
});
