import type { CheckRun } from '../schema/check-run.ts';
import type { ParamsOf } from './routes.ts';

type Body = Omit<ParamsOf<'POST /repos/{owner}/{repo}/check-runs'>, 'owner' | 'repo' | 'head_sha'>;

const TEXT_BYTES = 65_535;
const TITLE_BYTES = 255;
const ANNOTATIONS = 50;
const BUTTONS = 3;

/** GitHub counts bytes, and refuses the whole check run over one too many. */
const clip = (text: string, bytes: number) =>
  text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);

/** It does the same over an annotation with a four-byte character, such as an emoji. */
const narrow = (text: string) => text.replace(/[\u{10000}-\u{10FFFF}]/gu, '\uFFFD');

/** A check run as the API takes it. */
export const checkRunBody = (check: CheckRun): Body => ({
  name: check.name,
  external_id: check.externalId,
  details_url: check.detailsUrl,
  status: check.conclusion ? 'completed' : 'in_progress',
  conclusion: check.conclusion,
  output: {
    title: clip(check.title, TITLE_BYTES),
    summary: clip(check.summary, TEXT_BYTES),
    text: check.text && clip(check.text, TEXT_BYTES),
    annotations: check.annotations
      ?.filter(({ path }) => path === narrow(path))
      .slice(0, ANNOTATIONS)
      .map(({ path, line, level, title, message }) => ({
        path,
        start_line: Math.max(line, 1),
        end_line: Math.max(line, 1),
        annotation_level: level,
        title: clip(narrow(title), TITLE_BYTES),
        message: clip(narrow(message || title), TEXT_BYTES),
      })),
  },
  actions: check.buttons?.slice(0, BUTTONS) ?? [],
});
