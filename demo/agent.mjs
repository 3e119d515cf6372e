// The demo's agent, on the `command` engine. It calls no model: what it writes is in product/, and what it says in script/.
import { json } from 'node:stream/consumers';
import { build, document } from './script/build.mjs';
import { audit, evaluate, evaluateDesign, review } from './script/judge.mjs';
import { plan, writePrd } from './script/plan.mjs';

const ROLES = {
  'prd-writer': writePrd,
  architect: audit,
  planner: plan,
  builder: build,
  evaluator: evaluate,
  reviewer: review,
  'doc-writer': document,
  'design-evaluator': evaluateDesign,
};

const task = await json(process.stdin);
const answer = await ROLES[task.role]({ ...task, withLandingPage: !process.argv.includes('--no-landing-page') });
console.log(JSON.stringify({ answer, costUsd: 0 }));
