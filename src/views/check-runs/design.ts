import type { EvidenceOf } from '../../schema/evidence.ts';
import type { PageReport } from '../../schema/result.ts';
import type { ViewContext } from '../context.ts';
import { codeSpan, text } from '../text/escape.ts';
import { artifactUrl, room } from '../text/links.ts';
import { bullets, link, section, spaced, within } from '../text/markdown.ts';
import { capital } from '../text/names.ts';

export const gradesSection = (context: ViewContext, { grades, score }: EvidenceOf<'judge'>) =>
  grades &&
  section(
    `Design: ${score?.toFixed(2) ?? 'unscored'} of 5`,
    bullets(
      room(context, 6000),
      Object.entries(grades).map(
        ([name, grade]) => `**${capital(name)} ${grade.score}**<br>${text(grade.evidence, 500)}`,
      ),
    ),
  );

export function pagesSection(context: ViewContext, { pages = [], order }: EvidenceOf<'judge'>): string {
  const screenshots = pages.some(({ screenshot }) => screenshot) && artifactUrl(context, order);
  return section(
    'Pages',
    screenshots && link('Download the screenshots', screenshots),
    within(
      room(context, 10_000),
      pages.map((page) => describe(context, page)),
    ),
  );
}

function describe(context: ViewContext, page: PageReport): string {
  const { url, width, screenshot, error, overflowPx, violations, consoleErrors, brokenLinks, blocked } = page;
  const faults = [
    ...(screenshot ? [] : [spaced('Did not load.', text(error ?? ''))]),
    ...(overflowPx > 0 ? [`Overflows by ${overflowPx} px`] : []),
    ...violations.map(({ impact, help, targets }) =>
      spaced(`Accessibility, ${text(impact, 20)}:`, text(help), codeSpan(targets.join(', '))),
    ),
    ...consoleErrors.map((message) => `Console error: ${codeSpan(message)}`),
    ...brokenLinks.map((target) => `Broken link: ${codeSpan(target)}`),
  ];
  const lines = [
    ...(faults.length > 0 ? faults : ['No overflow, accessibility violation, console error or broken link']),
    ...blocked.map((request) => `Blocked by the sandbox, and no fault of the page: ${codeSpan(request)}`),
  ];
  return `${faults.length > 0 ? '⚠️' : '✅'} ${codeSpan(url)} at ${width} px\n\n${bullets(room(context, 2000), lines)}`;
}
