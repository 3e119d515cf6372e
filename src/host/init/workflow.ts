import { isMap, parseDocument, visit, type YAMLMap } from 'yaml';
import { ACTION_COPY, type Installed } from '../../schema/installed.ts';
import { SYSTEMS } from '../system.ts';

interface Choices extends Pick<Installed, 'os' | 'action'> {
  /** What `sandbox.env` names. */
  secrets: string[];
}

const uses = (step: unknown) => (isMap(step) ? String(step.get('uses')) : '');

/** The template, for this repository's runners, Action and secrets. */
export function renderWorkflow(template: string, { os, action, secrets }: Choices): string {
  const invalid = secrets.find((name) => !/^(?!GITHUB_)[a-z_]\w*$/i.test(name));
  if (invalid !== undefined) throw new Error(`sandbox.env names "${invalid}", which no Actions secret can be called.`);

  const workflow = parseDocument(template);
  const adapt = (step: YAMLMap) => {
    if (action !== 'copy') step.set('uses', action);
    for (const name of secrets) step.setIn(['env', name], `\${{ secrets.${name} || vars.${name} }}`);
  };
  visit(workflow, {
    Scalar(_, scalar) {
      if (scalar.value === SYSTEMS.macos) scalar.value = SYSTEMS[os];
    },
    Map(_, step) {
      if (uses(step) === `./${ACTION_COPY}`) adapt(step);
      // The checkout fetches nothing but the copy.
      return action !== 'copy' && uses(step).startsWith('actions/checkout@') ? visit.REMOVE : undefined;
    },
  });
  return workflow.toString({ lineWidth: 0, flowCollectionPadding: false });
}
