const DAY_MS = 86_400_000;
const MONTH_DAYS = 29.530588853;
const A_NEW_MOON = Date.parse('2000-01-06T14:21Z');

const QUARTERS = ['New moon', 'First quarter', 'Full moon', 'Last quarter'];
const BETWEEN = ['Waxing crescent', 'Waxing gibbous', 'Waning gibbous', 'Waning crescent'];

const wrap = (value, size) => ((value % size) + size) % size;

/** The moon at a moment. `cycle` runs from 0 (new) through 0.5 (full) to 1; `lit` from 0 to 1. */
export function phaseAt(date) {
  const cycle = wrap((date - A_NEW_MOON) / DAY_MS / MONTH_DAYS, 1);
  const nearest = Math.round(cycle * 4);
  const daysFromQuarter = Math.abs(cycle - nearest / 4) * MONTH_DAYS;
  return {
    name: daysFromQuarter < 1 ? QUARTERS.at(nearest % 4) : BETWEEN.at(Math.trunc(cycle * 4)),
    cycle,
    lit: (1 - Math.cos(2 * Math.PI * cycle)) / 2,
    daysToFull: wrap(0.5 - cycle, 1) * MONTH_DAYS,
  };
}
