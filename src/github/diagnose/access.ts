import { fail, ok, warn, type DiagnosisOutcome } from '../../schema/diagnosis.ts';
import { LABEL, REQUIRED_CHECK } from '../../schema/names.ts';
import { unless } from '../errors.ts';
import { OWN_LABEL } from '../issues.ts';
import { readManifest } from '../manifest.ts';
import type { DiagnosisContext } from './context.ts';

export async function checkPermissions({ permissions }: DiagnosisContext): Promise<DiagnosisOutcome> {
  const needed = (await readManifest()).default_permissions;
  const lacking = Object.entries(needed)
    .filter(([name, level]) => permissions[name] !== level && permissions[name] !== 'write')
    .map(([name, level]) => `${name} (${level})`);
  if (lacking.length > 0) {
    return fail(`The App lacks ${lacking.join(', ')}.`, "Add them in the App's settings, then accept the request.");
  }

  const spare = Object.keys(permissions).filter((name) => permissions[name] !== needed[name]);
  if (spare.length === 0) return ok('Exactly what Slipway needs.');
  return warn(`More than Slipway needs: ${spare.join(', ')}.`, "Reduce them in the App's settings to match app.yml.");
}

export function checkSelection({ isOnAll }: DiagnosisContext): DiagnosisOutcome {
  if (!isOnAll) return ok('On selected repositories.');
  return warn(
    "On all repositories. Slipway leaves alone those without its workflow, but the App's key can write to every one.",
    'In the installation\'s settings, choose "Only select repositories".',
  );
}

export async function checkVisibility({ api }: DiagnosisContext): Promise<DiagnosisOutcome> {
  if ((await api.request('GET /repos/{owner}/{repo}', {})).private) return ok('Private.');
  return warn(
    'Public: anyone can read the journal, and forks can use any runner that `slipway runner` did not make.',
    'Make it private, or comment `/slipway doctor` on an issue to check that the runner refuses other workflows.',
  );
}

/** An issue form can add only a label that exists. */
export async function ensureLabel({ api }: DiagnosisContext): Promise<DiagnosisOutcome> {
  if (await unless([404], api.request('GET /repos/{owner}/{repo}/labels/{name}', { name: LABEL }))) {
    return ok(`\`${LABEL}\` exists.`);
  }
  await api.request('POST /repos/{owner}/{repo}/labels', OWN_LABEL);
  return ok(`Created \`${LABEL}\`.`);
}

export async function checkEnforcement({ api, appId }: DiagnosisContext): Promise<DiagnosisOutcome> {
  const { default_branch: branch } = await api.request('GET /repos/{owner}/{repo}', {});
  const rules = await unless([403], api.request('GET /repos/{owner}/{repo}/rules/branches/{branch}', { branch }));
  if (!rules) {
    return warn(
      'Gates are only advisory: on this GitHub plan, a private repository cannot require a check.',
      `Upgrade the plan, or merge only when the \`${REQUIRED_CHECK}\` check is green.`,
    );
  }

  const classic = await unless([404], api.request('GET /repos/{owner}/{repo}/branches/{branch}', { branch }));
  const required = [
    ...(classic?.protection.required_status_checks?.checks ?? []),
    ...rules
      .flatMap((rule) =>
        rule.type === 'required_status_checks' ? (rule.parameters?.required_status_checks ?? []) : [],
      )
      .map(({ context, integration_id }) => ({ context, app_id: integration_id })),
  ].filter(({ context }) => context === REQUIRED_CHECK);

  if (required.some(({ app_id }) => app_id === appId)) return ok(`\`${REQUIRED_CHECK}\` is required, from this App.`);
  return warn(
    required.length > 0
      ? `\`${REQUIRED_CHECK}\` is required, but not from this App alone.`
      : `Gates are only advisory: \`${REQUIRED_CHECK}\` is not a required check.`,
    `Under Settings > Rules, require \`${REQUIRED_CHECK}\` on ${branch}, with this App as its source.`,
  );
}
