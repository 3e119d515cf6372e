import { expect, test } from 'vitest';
import { finding, judgement } from '../simulation/world.ts';
import { briefed } from './briefed.ts';

test("a judge does not get its own finding back in a builder's words", async () => {
  const title = 'Which store should it use?';
  const { world, job, all } = briefed({
    agent(call) {
      if (call.task.id !== 'sprint:1') return undefined;
      if (call.proof) return call.attempt === 1 ? judgement(call, { findings: [finding({ title })] }) : undefined;
      // Findings are known by their titles, so this question takes the place of the judge's finding.
      const question = { text: title, options: ['SQLite', 'A file'], recommendation: 'SQLite' };
      const asks = all('sprint:1 builder').length === 1;
      return asks ? { answer: { status: 'needs-input', summary: 'WITHHELD', question } } : undefined;
    },
  });
  await world.until(job);
  expect([...job.ledger.findings.values()]).toMatchObject([{ source: 'producer', detail: 'WITHHELD' }]);
  world.command(job, { name: 'answer', text: 'A file' });
  await world.ship(job);

  const judges = all('sprint:1 evaluator');
  expect(judges).toHaveLength(2);
  expect(JSON.stringify(judges[1].agent)).not.toContain('WITHHELD');
});
