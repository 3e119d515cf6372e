// Each criterion comes with an experiment, which the scripted judge runs on the code in its workspace.
import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';

export const moon = (...args) => spawnSync(process.execPath, ['moon.js', ...args], { encoding: 'utf8' });

const load = (file) => import(pathToFileURL(file));
const phaseOn = async (day) => (await load('src/phase.js')).phaseAt(new Date(`${day}T18:00Z`));
const drawn = async (cycle) => (await load('src/draw.js')).draw(cycle);
const sidesOf = (picture) => picture.split('\n')[5].replace(/(.)\1+/g, '$1');

const criterion = (text, expected, observe) => ({ text, expected, observe });
const named = (text, day, name) => criterion(text, name, async () => (await phaseOn(day)).name);

export const SPRINTS = [
  {
    title: 'Work out the phase',
    needs: [],
    file: 'src/phase.js',
    test: 'test/phase.test.js',
    description: 'phaseAt(date) gives { name, cycle, lit, daysToFull }.',
    criteria: [
      named('The solar eclipse of 2024-04-08 falls on a new moon.', '2024-04-08', 'New moon'),
      named('The lunar eclipse of 2025-03-14 falls on a full moon.', '2025-03-14', 'Full moon'),
      named('The night of the first landing, 1969-07-20, is a waxing crescent.', '1969-07-20', 'Waxing crescent'),
    ],
  },
  {
    title: 'Draw the moon',
    needs: [],
    file: 'src/draw.js',
    test: 'test/draw.test.js',
    description: 'draw(cycle) gives the disc as lines of text.',
    criteria: [
      criterion('A new moon is all shadow.', '░', async () => sidesOf(await drawn(0))),
      criterion('A waxing moon is lit on the right.', '░█', async () => sidesOf(await drawn(0.2))),
      criterion('A waning moon is lit on the left.', '█░', async () => sidesOf(await drawn(0.8))),
    ],
  },
  {
    title: 'The moon command',
    needs: [1, 2],
    file: 'moon.js',
    test: 'test/moon.test.js',
    description: 'Prints the picture and the phase, for now or for a given date.',
    criteria: [
      criterion('With no date, it draws the moon.', true, () => /[█░]{22}/.test(moon().stdout)),
      criterion('It counts the days to the next full moon.', true, () => /in 7 days/.test(moon('2025-03-07').stdout)),
      criterion('2025-02-30 is refused with exit code 1.', 1, () => moon('2025-02-30').status),
    ],
  },
];
