import { plansDocs, releasePlan } from '../pipeline/release.ts';
import { describeNote, type ReleasePlan } from '../schema/style.ts';
import { text } from './escape.ts';
import { stacked } from './markdown.ts';
import type { Scene } from './scene.ts';

/** What the drafted plan does about the version, the change note and the docs. */
export function releaseLines(scene: Scene): string {
  const plan = scene.ledger.draft?.plan;
  const { version, note, settlements } = releasePlan(scene, plan);
  const versions: Record<ReleasePlan['version'], string> = {
    bump: `${plan?.bump} bump${scene.config.ship.release === 'none' ? '' : ', and a release'}`,
    keep: 'no bump and no release',
    'as-told': 'whatever a person has asked for',
  };
  const [settled] = settlements;
  return stacked(
    `**Version** ${versions[version]}`,
    `**Change note** ${text(describeNote(note))}`,
    settled && `**Settled by a ${settled.by}** ${text(settled.words)}`,
    `**Docs** ${plansDocs(scene, plan) ? 'the doc writer updates them' : 'nothing to document'}`,
  );
}
