import { sprint } from '../../tests/support/stack/stack.ts';
import { figure, median, rounded, times } from '../figures.ts';
import { withRig } from '../rig.ts';
import { manyFiles } from '../seeds.ts';

const SAMPLES = 5;

/** A chain of builders, one order at a time. The planner's order has warmed the runner. */
export function startup({ sized }) {
  const files = sized(10_000);
  const sprints = times(SAMPLES, (number) =>
    sprint(number, `src/part${number}.js`, { needs: times(number - 1, Number) }),
  );
  return withRig({ files: manyFiles(files), plan: { sprints }, github: { slots: 1 } }, async (rig) => {
    const samples = [];
    rig.agents.script({
      builder(turn) {
        samples.push(Date.now() - rig.starts.at(-1));
        turn.honestly();
      },
    });
    await (await rig.repo.openIssue()).driveTo(() => samples.length === SAMPLES);
    return [
      figure(`Action start to agent start, ${rounded(files)} files`, median(samples), 'ms', {
        note: `median of ${SAMPLES}; slowest ${rounded(Math.max(...samples))} ms`,
        detail: samples,
      }),
    ];
  });
}
