import { withoutNoise } from '../toolchains/common/dialect.ts';
import { JAVASCRIPT } from '../toolchains/node/tests.ts';

/** With a filter, node:test reports a file whose tests were all left out as it does one that ran none. */
export const NAME_FILTER = /--test-(name-pattern|skip-pattern|only)|test(Name|Skip)Patterns/;

/** A test or group that did not fail, in TAP or in the spec format. */
const REPORTED = /^ *(?:ok \d+ - (.+?)(?: # .*)?|[✔﹣▶] (.+) \([\d.]+ms\).*)$/gm;

/** The names that node:test reports in plain output. A file that ran no test is one of them, under its path. */
export const reportedNames = (output: string) =>
  new Set(Array.from(output.matchAll(REPORTED), ([, tap, spec = '']) => tap?.replace(/\\([#\\])/g, '$1') ?? spec));

/** The name of a test that node:test must report if this file is run to its end. */
export function certainTest(source: string): string | undefined {
  const { uncommented, code } = withoutNoise(source, JAVASCRIPT);
  const first = /^(?:await )?(?:test|it|describe|suite)\(\s*['"`]( *)['"`]/dm.exec(code);
  if (!first || !/['"]node:test['"]/.test(uncommented)) return undefined;
  const mayLeaveEarly = /^(?:if|try)\b/m.test(code.slice(0, first.index));
  return mayLeaveEarly ? undefined : uncommented.slice(...(first.indices?.[1] ?? [])).replace(/\\(.)/g, '$1');
}
