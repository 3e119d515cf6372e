import { draw } from './src/draw.js';
import { phaseAt } from './src/phase.js';

const [day] = process.argv.slice(2);
const date = day === undefined ? new Date() : new Date(`${day}T18:00Z`);

// JavaScript reads 30 February as 2 March, so the date must come back as it went in.
if (day !== undefined && date.toJSON()?.slice(0, 10) !== day) {
  console.error(`moon: "${day}" is not a date. Write it like 1969-07-20.`);
  process.exit(1);
}

const { name, cycle, lit, daysToFull } = phaseAt(date);
const days = Math.round(daysToFull);

console.log(`\n${draw(cycle)}\n\n${name}, ${Math.round(lit * 100)}% lit.`);
if (name !== 'Full moon') console.log(days === 1 ? 'Full moon tomorrow.' : `Full moon in ${days} days.`);
