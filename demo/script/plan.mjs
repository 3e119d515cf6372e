import { readFile } from 'node:fs/promises';
import { SPRINTS } from './sprints.mjs';

export const LANDING_PAGE = 'docs/index.html';

export async function writePrd({ withLandingPage }) {
  const prd = await readFile(new URL('prd.md', import.meta.url), 'utf8');
  return {
    title: "Tonight's moon in the terminal",
    prd: withLandingPage ? prd : prd.replace(/- A landing page.*\n/, ''),
  };
}

export const plan = ({ withLandingPage }) => ({
  bump: 'minor',
  pages: withLandingPage ? { landing: LANDING_PAGE } : undefined,
  sprints: SPRINTS.map(({ title, needs, file, test, description, criteria }, index) => ({
    sprint: index + 1,
    title,
    complexity: 'simple',
    needs,
    verify: [`node --test ${test}`],
    deliverables: [
      { file, description, action: 'create', acceptance: criteria.map(({ text }) => text) },
      { file: test, description: 'Its tests.', action: 'create', acceptance: ['They pass.'] },
    ],
  })),
});
