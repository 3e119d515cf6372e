export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
export const median = (values) => percentile(values, 0.5);
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

/** How many of the exchanges went to each route. */
export function byRoute(exchanges) {
  const counts = {};
  for (const { route } of exchanges) counts[route] = (counts[route] ?? 0) + 1;
  return counts;
}

/** A row of the table. */
export function figure(name, value, unit, { note, detail } = {}) {
  if (!Number.isFinite(value)) throw new Error(`Nothing was measured for "${name}".`);
  return { name, value, unit, note, detail };
}

export const rounded = (value) => Number(value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0)).toLocaleString('en');

export function markdown(figures) {
  const rows = figures.map(({ name, value, unit, note }) => [name, `${rounded(value)} ${unit}`, note ?? '']);
  const head = ['Measure', 'Result', 'Notes'];
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
