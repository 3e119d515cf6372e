// People edit a pull request too. Markers in its description say what Slipway wrote, so that all else is left alone.
import { sha256 } from '../../schema/hash.ts';
import { blocks } from '../text/markdown.ts';

/** GitHub takes 65,536 characters, and counts bytes in places. */
const BODY_BYTES = 65_000;
const HASH = 6;
/** A description with no markers that ends like this is all Slipway's. */
const UNMARKED = /^[^]*Slipway redraws this description; `\/slipway help` lists its commands\./;

export interface PullText {
  title: string;
  body: string;
}

export interface Drawing {
  title: string;
  /** Empty until the ship gate. */
  summary: string;
  dashboard: string;
  /** For when people's text leaves no room for the dashboard. */
  brief: string;
}

const unticked = (text: string) => text.replace(/\[x\]/gi, '[ ]');
/** A box that a person ticks does not make the text theirs. */
const hashOf = (text: string) => sha256(unticked(text).trim()).slice(0, HASH);

/** The template's boxes are a person's to tick. The dashboard's are evidence, so no tick of theirs stays there. */
function withTicks(summary: string, shown: string): string {
  const lines = new Map(shown.split('\n').map((line) => [unticked(line), line]));
  return summary.replace(/^.*\[ \].*$/gm, (line) => lines.get(line) ?? line);
}

const region = (name: string, text: string, hashes: string) =>
  blocks(`<!-- slipway:${name} -->`, text, `<!-- slipway:${name}-end ${hashes} -->`);
const regionPattern = (name: string) =>
  new RegExp(`<!-- slipway:${name} -->((?:(?!<!-- slipway:)[^])*)<!-- slipway:${name}-end (\\w+) -->`);
const [SUMMARY, DASHBOARD] = [regionPattern('summary'), regionPattern('dashboard')];

const summaryRegion = (summary: string) => region('summary', summary, hashOf(summary));
const dashboardRegion = (title: string, text: string) =>
  region(
    'dashboard',
    text,
    [
      hashOf(title),
      ...text
        .split('\n')
        .filter((line) => line.trim())
        .map(hashOf),
    ].join(''),
  );

export const firstText = ({ title, summary, dashboard }: Drawing): PullText => ({
  title,
  body: blocks(summaryRegion(summary), dashboardRegion(title, dashboard)),
});

/** The pull request with Slipway's parts brought up to date, and every word of a person's kept. */
export function redraw(shown: PullText, drawing: Drawing): PullText {
  const body = shown.body.replaceAll('\r\n', '\n');
  const marked = body.includes('<!-- slipway:')
    ? body
    : body.replace(UNMARKED, () => firstText({ ...drawing, title: shown.title }).body);
  const summarised = marked.replace(SUMMARY, (whole, text: string, hash: string) =>
    // Once a person has edited the summary, it is theirs.
    hashOf(text) === hash ? summaryRegion(withTicks(drawing.summary, text)) : whole,
  );

  const found = DASHBOARD.exec(summarised);
  const [titleHash, ...drawn] = found?.[2]?.match(new RegExp(`.{${HASH}}`, 'g')) ?? [];
  const title = titleHash === hashOf(shown.title) ? drawing.title : shown.title;
  const above = blocks(summarised.slice(0, found?.index).trimEnd(), withoutLines(found?.[1] ?? '', drawn));
  const below = found
    ? summarised
        .slice(found.index + found[0].length)
        .replace(/^\s*\n/, '')
        .trimEnd()
    : '';

  const bodies = [drawing.dashboard, drawing.brief].map((text) =>
    blocks(above, dashboardRegion(drawing.title, text), below),
  );
  return { title, body: bodies.find((text) => Buffer.byteLength(text) <= BODY_BYTES) ?? shown.body };
}

/** What people have typed inside the dashboard. */
function withoutLines(text: string, drawn: string[]): string {
  const left = new Map<string, number>();
  for (const hash of drawn) left.set(hash, (left.get(hash) ?? 0) + 1);
  const theirs = text.split('\n').filter((line) => {
    const hash = hashOf(line);
    const count = left.get(hash) ?? 0;
    left.set(hash, count - 1);
    return count <= 0;
  });
  return theirs
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
