// The evaluators really run the code that they are given. Only matters of taste are answered from the script.
import { spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { LANDING_PAGE } from './plan.mjs';
import { moon, SPRINTS } from './sprints.mjs';

const mark = (id, isMet, evidence) => ({ id, status: isMet ? 'PASS' : 'FAIL', evidence });

function judgement(criteria, findings = []) {
  const met = criteria.filter(({ status }) => status === 'PASS').length;
  const verdict = met === criteria.length && findings.length === 0 ? 'PASS' : 'NEEDS_WORK';
  return { verdict, criteria, findings, summary: `${met} of ${criteria.length} criteria are met.` };
}

export const audit = () => ({ findings: [], summary: 'Every behaviour can be tested as written.' });

export const review = () => ({ findings: [], summary: 'The three parts fit together.' });

export async function evaluate({ sprint, criteria }) {
  const { test, criteria: experiments } = SPRINTS[sprint - 1];
  const tests = { expected: 0, observe: () => spawnSync(process.execPath, [test]).status };
  const marks = criteria.map(async ({ id, text }) => {
    const { expected, observe } = experiments.find((experiment) => text.endsWith(experiment.text)) ?? tests;
    const seen = await observe();
    return mark(id, seen === expected, `Ran it: expected ${JSON.stringify(expected)}, got ${JSON.stringify(seen)}.`);
  });
  return judgement(await Promise.all(marks));
}

export async function evaluateDesign({ prompt, criteria, withLandingPage }) {
  const files = ['README.md', ...(withLandingPage ? [LANDING_PAGE] : [])];
  const texts = await Promise.all(files.map((file) => readFile(file, 'utf8')));
  const printed = moon('1969-07-20').stdout.trimEnd();
  const isTrue = texts.every((text) => text.includes('node moon.js 1969-07-20') && text.includes(printed));
  const evidence = `Ran the example in ${files.join(' and ')}: it prints ${isTrue ? 'what is shown' : 'something else'}.`;

  const grade = (score, why) => ({ score, evidence: `Scripted grade: ${why}` });
  const grades = {
    coherence: grade(5, 'one voice and one palette throughout.'),
    originality: grade(4, 'it looks like an almanac.'),
    craft: grade(4, 'it holds together at both widths.'),
    functionality: grade(5, 'the first example is all that a newcomer needs.'),
  };
  const marks = criteria.map(({ id }) => mark(id, isTrue, evidence));
  return { ...judgement(marks, measuredFaults(prompt)), grades };
}

/** The runner adds what the browser measured to the prompt, one page and width to a line. */
function measuredFaults(prompt) {
  const reports = (prompt.match(/^\{"url":.*/gm) ?? []).map((line) => JSON.parse(line));
  return reports.flatMap(({ url, width, overflowPx, violations, consoleErrors, brokenLinks }) => {
    const overflow = overflowPx > 0 ? [`It is ${overflowPx} px too wide.`] : [];
    const faults = [...overflow, ...violations.map(({ help }) => help), ...consoleErrors, ...brokenLinks];
    return faults.map((title) => ({ severity: 'high', cause: 'docs', title, detail: `At ${width} px.`, file: url }));
  });
}
