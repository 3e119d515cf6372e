import type { Evidence } from '../../schema/evidence.ts';
import type { PageReport } from '../../schema/result.ts';
import { code, text } from '../escape.ts';
import { artifactUrl, room } from '../links.ts';
import { bullets, link, section, spaced, within } from '../markdown.ts';
import { capital } from '../names.ts';
import type { Scene } from '../scene.ts';

export const gradesSection = (scene: Scene, { grades, score }: Evidence) =>
  grades &&
  section(
    `Design: ${score?.toFixed(2) ?? 'unscored'} of 5`,
    bullets(
      room(scene, 6000),
      Object.entries(grades).map(
        ([name, grade]) => `**${capital(name)} ${grade.score}**<br>${text(grade.evidence, 500)}`,
      ),
    ),
  );

export function pagesSection(scene: Scene, { pages = [], order }: Evidence): string {
  const screenshots = pages.some(({ screenshot }) => screenshot) && artifactUrl(scene, order);
  return section(
    'Pages',
    screenshots && link('Download the screenshots', screenshots),
    within(
      room(scene, 10_000),
      pages.map((page) => describe(scene, page)),
    ),
  );
}

function describe(scene: Scene, page: PageReport): string {
  const { url, width, screenshot, error, overflowPx, violations, consoleErrors, brokenLinks, blocked } = page;
  const faults = [
    ...(screenshot ? [] : [spaced('Did not load.', text(error ?? ''))]),
    ...(overflowPx > 0 ? [`Overflows by ${overflowPx} px`] : []),
    ...violations.map(({ impact, help, targets }) =>
      spaced(`Accessibility, ${text(impact, 20)}:`, text(help), code(targets.join(', '))),
    ),
    ...consoleErrors.map((message) => `Console error: ${code(message)}`),
    ...brokenLinks.map((target) => `Broken link: ${code(target)}`),
  ];
  const lines = [
    ...(faults.length > 0 ? faults : ['No overflow, accessibility violation, console error or broken link']),
    ...blocked.map((request) => `Blocked by the sandbox, and no fault of the page: ${code(request)}`),
  ];
  return `${faults.length > 0 ? '⚠️' : '✅'} ${code(url)} at ${width} px\n\n${bullets(room(scene, 2000), lines)}`;
}
