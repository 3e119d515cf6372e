import type { Grades, Verdict } from '../../schema/answers.ts';

const WEIGHTS = { coherence: 0.3, originality: 0.25, craft: 0.25, functionality: 0.2 } as const;
const NEW_PAGE_BAR = 4;
const LEAST_GRADE = 3;

export function designScore(grades: Grades): number {
  const sum = Object.entries(WEIGHTS).reduce((total, [name, weight]) => {
    return total + grades[name as keyof Grades].score * weight;
  }, 0);
  return Math.round(sum * 100) / 100;
}

const scoresOf = (grades: Grades) => Object.values(grades).map(({ score }) => score);

export const reachesBar = (grades: Grades, isNewPage: boolean) =>
  isNewPage ? designScore(grades) >= NEW_PAGE_BAR : scoresOf(grades).every((score) => score >= LEAST_GRADE);

export interface Grounds {
  said: Verdict;
  criteria: number;
  unmet: number;
  blockingFindings: number;
  isRetry: boolean;
  grades?: Grades;
  isNewPage: boolean;
}

/** A judge can lower this verdict, never raise it. */
export function computeVerdict(grounds: Grounds): Verdict {
  const { said, criteria, unmet, blockingFindings, isRetry, grades, isNewPage } = grounds;
  const isPoorDesign = grades && (designScore(grades) < LEAST_GRADE || scoresOf(grades).some((score) => score < 2));
  if (said === 'FAIL' || (isRetry && unmet > criteria / 2) || isPoorDesign) return 'FAIL';
  const isSound = unmet === 0 && blockingFindings === 0 && (!grades || reachesBar(grades, isNewPage));
  return isSound && said === 'PASS' ? 'PASS' : 'NEEDS_WORK';
}
