import { asksForRelease, prohibitions, stanceOn, type Stance, type Topic } from '../../guards/style/wording.ts';
import type { Plan } from '../../schema/contract.ts';
import { isWritten, type ReleasePlan, type Style } from '../../schema/style.ts';
import type { Job } from '../ledger/job.ts';
import { isDocsOnly, type Ledger } from '../ledger/ledger.ts';

/** A job whose start recorded no style was planned and approved as a release. */
const UNRECORDED: Style = { isOwn: true, changeNote: { kind: 'none' }, subjects: 'capitalised', signsOff: false };

export const styleIn = ({ start }: Ledger) => start?.style ?? UNRECORDED;

/** What settles a topic: the last that a person has said about it, or else a constraint that rules it out. */
export interface Settlement {
  by: 'person' | 'constraint';
  stance: Stance;
  words: string;
}

function settlementOf(ledger: Ledger, plan: Plan | undefined, topic: Topic): Settlement | undefined {
  // A job with no recorded style was approved before such words bound it.
  if (!ledger.start?.style) return undefined;
  for (const { text, question } of ledger.said.toReversed()) {
    const stance = stanceOn(topic, text, question);
    if (stance) return { by: 'person', stance, words: question ? `${question}\n\n${text}` : text };
  }
  const constraints = (plan?.sprints ?? []).flatMap((contract) => contract.constraints ?? []);
  // One that leaves it to the doc writer binds only its own builder.
  const ban = constraints.find((text) => !/doc.?writer/i.test(text) && prohibitions(text, topic).length > 0);
  return ban === undefined ? undefined : { by: 'constraint', stance: 'against', words: ban };
}

/** Whether a plan that changes what users see is released without anyone asking. */
export const releasesUnasked = ({ ledger, config }: Job) =>
  config.ship.version === 'auto' ? styleIn(ledger).isOwn && !usesChangesets(ledger) : config.ship.version;

/** Whether it is released if the issue asks. Changesets makes its own releases. */
export const releasesOnRequest = ({ ledger, config }: Job) => config.ship.version === 'auto' && !usesChangesets(ledger);

const usesChangesets = (ledger: Ledger) => styleIn(ledger).changeNote.kind === 'changeset';

/** What the job does about the version and the change note. Every role, the gates and pre-ship go by this. */
export function releasePlan(job: Job, plan = job.ledger.plan): ReleasePlan & { settlements: Settlement[] } {
  const { ledger, config } = job;
  const isNoticed = plan !== undefined && plan.bump !== 'none';
  const isAsked = () => plan?.release ?? asksForRelease(`${ledger.start?.title}\n\n${ledger.start?.text}`);
  const isPlanned = isNoticed && (releasesUnasked(job) || (releasesOnRequest(job) && isAsked()));

  const ofVersion = config.ship.version === false ? undefined : settlementOf(ledger, plan, 'version');
  const versions = {
    for: isNoticed && !usesChangesets(ledger) ? 'bump' : 'as-told',
    against: 'keep',
    other: 'as-told',
  } as const;
  const version = ofVersion ? versions[ofVersion.stance] : isPlanned ? 'bump' : 'keep';

  const { changeNote } = styleIn(ledger);
  const usual: ReleasePlan['note'] =
    version === 'bump' ? { kind: 'release-entry' } : isNoticed ? changeNote : { kind: 'none' };
  const ofNote = settlementOf(
    ledger,
    plan,
    usual.kind === 'changeset' || usual.kind === 'fragment' ? usual.kind : 'changelog',
  );

  const notes: Record<Stance, ReleasePlan['note']> = {
    for: isWritten(usual) ? usual : { kind: 'as-told' },
    against: { kind: 'none' },
    other: { kind: 'as-told' },
  };
  const note = ofNote ? notes[ofNote.stance] : usual;

  return { version, note, settlements: [ofVersion, ofNote].filter((each) => each !== undefined) };
}

/** Whether the plan says that there is something to document. If it is silent, a feature has and a fix has not. */
export function plansDocs({ ledger }: Job, plan = ledger.plan): boolean {
  if (isDocsOnly(ledger) || Object.keys(plan?.pages ?? {}).length > 0) return true;
  return plan?.docs ?? (styleIn(ledger).isOwn || plan?.bump === 'minor' || plan?.bump === 'major');
}

/** The doc writer also sets the version of a release. */
export const needsDocWriter = (job: Job, plan = job.ledger.plan) =>
  plansDocs(job, plan) || releasePlan(job, plan).version === 'bump';
