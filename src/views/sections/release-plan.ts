import { plansDocs, releasePlan } from '../../pipeline/graph/release.ts';
import { describeNote, type ReleasePlan } from '../../schema/style.ts';
import type { ViewContext } from '../context.ts';
import { text } from '../text/escape.ts';
import { stacked } from '../text/markdown.ts';

/** What the drafted plan does about the version, the change note and the docs. */
export function releaseLines(context: ViewContext): string {
  const plan = context.ledger.planDraft?.plan;
  const { version, note, settlements } = releasePlan(context, plan);
  const versions: Record<ReleasePlan['version'], string> = {
    bump: `${plan?.bump} bump${context.config.ship.release === 'none' ? '' : ', and a release'}`,
    keep: 'no bump and no release',
    'as-told': 'whatever a person has asked for',
  };
  const [settled] = settlements;
  return stacked(
    `**Version** ${versions[version]}`,
    `**Change note** ${text(describeNote(note))}`,
    settled && `**Settled by a ${settled.by}** ${text(settled.words)}`,
    `**Docs** ${plansDocs(context, plan) ? 'the doc writer updates them' : 'nothing to document'}`,
  );
}
