import { waitsOf, type Dated, type Ledger } from '../../pipeline/ledger/ledger.ts';
import type { Annotation, CheckRun } from '../../schema/check-run.ts';
import { asKind, type Evidence, type EvidenceOf, type RaisedFinding } from '../../schema/evidence.ts';
import { REQUIRED_CHECK } from '../../schema/names.ts';
import type { ViewContext } from '../context.ts';
import { findingLine, worstFirst } from '../sections/findings.ts';
import { holdCommands } from '../sections/holds.ts';
import { checksOf, guardsOf, isMachine, judgeOf } from '../sections/judgements.ts';
import { codeBlock, codeSpan, plain, plainLines, quote, text } from '../text/escape.ts';
import { room, runUrl } from '../text/links.ts';
import { blocks, bullets, dotted, link, section, within } from '../text/markdown.ts';
import { inWords, taskName } from '../text/names.ts';
import { count } from '../text/units.ts';
import { buttonsFor } from './buttons.ts';
import { gradesSection, pagesSection } from './design.ts';
import { checkLine } from './machine-checks.ts';
import { isPreship, preshipRows, preshipTable, redItems } from './preship.ts';

const MOST_ANNOTATIONS = 50;

/** The rooms in `summary`, and those in `text`, each add up to less than GitHub's 65,535 bytes. */
export function verdictCheck(context: ViewContext, evidence: Dated<Evidence>): CheckRun {
  const { ledger } = context;
  const { task, verdict, commit, attempt, order } = evidence;
  const judged = asKind(evidence, 'judge');
  const findings = worstFirst(evidence.findings);
  const run = runUrl(context, order);
  const list = (title: string, bytes: number, items: string[]) => section(title, bullets(room(context, bytes), items));
  const holds = verdict === 'PASS' ? [] : waitsOf(ledger, 'hold').filter((hold) => hold.task === task);
  return {
    name: `${REQUIRED_CHECK} / ${nameOf(ledger, evidence)}`,
    conclusion: verdict === 'PASS' ? 'success' : 'failure',
    title: titleOf(ledger, evidence),
    detailsUrl: run,
    summary: blocks(
      dotted(
        `#${ledger.issue}`,
        attempt > 0 && `attempt ${attempt}`,
        `commit ${commit.slice(0, 7)}`,
        run && link('log', run),
      ),
      judged && quote(judged.summary),
      preshipTable(preshipRows(ledger, evidence)),
      section(
        'Findings',
        within(
          room(context, 36_000),
          findings.map((finding) => describe(finding, evidence)),
        ),
      ),
      list('Machine checks', 5000, checksOf(ledger, evidence).map(checkLine)),
    ),
    text:
      blocks(
        ...(judged
          ? [
              list('Criteria', 40_000, criteriaLines(judged)),
              gradesSection(context, judged),
              pagesSection(context, judged),
            ]
          : []),
        list(
          'Files outside the contract',
          2000,
          guardsOf(ledger, evidence)?.outside?.map((file) => codeSpan(file)) ?? [],
        ),
        list(
          'Tool calls that were denied',
          3000,
          ledger.orders.get(order ?? '')?.closed?.denials?.map((call) => codeSpan(call)) ?? [],
        ),
      ) || undefined,
    annotations: findings.flatMap(annotationOf).slice(0, MOST_ANNOTATIONS),
    buttons: buttonsFor(holds.flatMap((hold) => holdCommands(ledger, hold))),
  };
}

/** GitHub shows the newest run of each name, so whatever can follow a failure on the same commit shares its name. */
function nameOf(ledger: Ledger, evidence: Evidence): string {
  if (isPreship(evidence)) return 'pre-ship';
  const judge = judgeOf(ledger, evidence);
  const isOfHead = judge === 'checks' || (evidence.proof === 'checks' && evidence.verdict === 'PASS');
  return isOfHead ? 'machine checks' : dotted(taskName(evidence.task), inWords(judge));
}

function titleOf(ledger: Ledger, evidence: Dated<Evidence>): string {
  const { verdict, findings } = evidence;
  const { criteria = [], score } = asKind(evidence, 'judge') ?? {};
  const blocking = findings.filter(({ owner }) => owner).length;
  const met = criteria.filter(({ status }) => status === 'PASS').length;
  return dotted(
    verdict,
    isMachine(evidence) && `machine checks ${verdict === 'PASS' ? 'green' : 'red'}`,
    redItems(preshipRows(ledger, evidence)).join(', '),
    criteria.length && `${met}/${criteria.length} criteria`,
    score && `design ${score.toFixed(2)}`,
    blocking && count(blocking, 'finding'),
    findings.length > blocking && count(findings.length - blocking, verdict === 'PASS' ? 'note' : 'other finding'),
  );
}

function describe(finding: RaisedFinding, evidence: Evidence): string {
  const { owner, question, detail } = finding;
  const isOutput = evidence.proof === 'checks' || evidence.proof === 'ci';
  return blocks(
    dotted(findingLine(finding), owner && `for ${question ? 'a person' : `the ${inWords(owner.role)}`}`),
    isOutput ? codeBlock(detail, 4000) : quote(detail, 800),
  );
}

const criteriaLines = ({ criteria }: EvidenceOf<'judge'>) =>
  criteria
    .toSorted((a, b) => Number(a.status === 'PASS') - Number(b.status === 'PASS'))
    .map(
      ({ id, status, text: wanted, evidence }) =>
        `${status === 'PASS' ? '✅' : '❌'} **${text(id, 20)}** ${text(wanted)}<br>↳ ${text(evidence, 500)}`,
    );

/** Annotations are plain text. GitHub refuses the whole run over a path that is not one. */
function annotationOf({ file, line, owner, severity, title, detail }: RaisedFinding): Annotation[] {
  const path = file?.replace(/^\.\//, '');
  if (!path || path !== plain(path)) return [];
  const level = owner ? 'failure' : severity === 'low' ? 'notice' : 'warning';
  return [
    {
      path,
      line: Math.max(1, line ?? 1),
      level,
      title: plain(title, 80),
      message: plainLines(detail, 2000) || severity,
    },
  ];
}
