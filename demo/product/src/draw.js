const ROWS = 11;
/** A character is about twice as tall as it is wide. */
const COLUMNS = 2 * ROWS;

/** The centres of `count` cells that span -1 to 1. */
const cells = (count) => Array.from({ length: count }, (_, index) => (2 * index + 1) / count - 1);

/** The moon as seen from the north, at a point in its cycle: 0 is new, 0.5 is full. */
export function draw(cycle) {
  const sun = { x: Math.sin(2 * Math.PI * cycle), z: -Math.cos(2 * Math.PI * cycle) };
  const shade = (x, y) => {
    const depthSquared = 1 - x * x - y * y;
    if (depthSquared < 0) return ' ';
    return x * sun.x + Math.sqrt(depthSquared) * sun.z > 0 ? '█' : '░';
  };
  const row = (y) => cells(COLUMNS).map((x) => shade(x, y));
  return cells(ROWS)
    .map((y) => row(y).join('').trimEnd())
    .join('\n');
}
