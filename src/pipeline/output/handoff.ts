import { isDoc, isTest } from '../../guards/paths.ts';
import { asKind } from '../../schema/evidence.ts';
import type { Handoff } from '../../schema/handoff.ts';
import { passedTests } from '../../schema/result.ts';
import { sprintId } from '../../schema/task.ts';
import type { Job } from '../ledger/job.ts';
import { historyOf, isOpen, raisedBy, stateOf, waitsOf } from '../ledger/ledger.ts';

const PACKAGE = /^(?:packages|apps|crates|libs|services|Sources)\/[^/]+(?=\/)/;
const MOST_PATTERNS = 10;

const distinct = (texts: string[]) => [...new Set(texts.filter(Boolean))];

/** A sprint's handoff, once it has landed, been held or been judged. Every sentence in it is an agent's own. */
export function handoffOf({ ledger, config }: Job, sprint: number): Handoff | undefined {
  const id = sprintId(sprint);
  const { attempts, products, landed, landings, candidate } = stateOf(ledger, id);
  const history = ledger.history.filter(({ task }) => task === id);
  const checked = historyOf(ledger, 'checks').findLast(({ task }) => task === id);
  const held = waitsOf(ledger, 'hold').find(({ task }) => task === id);
  const current = landed && !candidate ? landed : undefined;
  const last = held ?? current ?? history.at(-1);
  if (!last) return undefined;

  const work = candidate ? [...landings, candidate] : landings;
  const files = distinct(work.flatMap((each) => each.files));
  const latest = [...new Map(products.map((product) => [product.role, product])).values()];
  const left = raisedBy(ledger, id).filter((finding) => isOpen(finding) || finding.state === 'note');
  const blocking = history.flatMap(({ findings }) => findings.filter(({ owner }) => owner));
  const verdicts = history.filter(({ attempt }) => attempt === history.at(-1)?.attempt).map(({ verdict }) => verdict);
  const worst = (['FAIL', 'NEEDS_WORK'] as const).find((verdict) => verdicts.includes(verdict)) ?? 'PASS';

  return {
    date: last.at.slice(0, 10),
    sprint,
    verdict: held ? (held.rule === 'failed' ? 'FAIL' : 'HELD') : current ? 'PASS' : worst,
    loops_used: attempts,
    total_loops_allowed: config.loops,
    session_summary: distinct(latest.map(({ summary }) => summary)).join('\n\n'),
    packages_modified: packagesOf(files),
    tests_passed: passedTests(checked?.checks ?? []) ?? null,
    documentation: files.filter(isDoc),
    pending_work: distinct([...latest.flatMap(({ pending }) => pending), ...left.map(({ title }) => title)]),
    evaluator_patterns: distinct(blocking.map(({ title }) => title)).slice(-MOST_PATTERNS),
    builder_strengths: distinct(history.flatMap((each) => asKind(each, 'judge')?.strengths ?? [])).slice(
      -MOST_PATTERNS,
    ),
  };
}

function packagesOf(files: string[]): Handoff['packages_modified'] {
  const packages = new Map<string, Handoff['packages_modified'][number]>();
  for (const file of files) {
    const name = PACKAGE.exec(file)?.[0] ?? '.';
    const counts = packages.get(name) ?? { name, files: 0, test_files: 0 };
    packages.set(name, { name, files: counts.files + 1, test_files: counts.test_files + Number(isTest(file)) });
  }
  return [...packages.values()];
}
