/** An order's terms for the untouched base, which is the world's head unless they say otherwise. */
export const untouched = (world, checks, terms = {}) => ({
  commit: world.head,
  checks,
  examine: 'if-needed',
  promised: { text: '', files: [] },
  ...terms,
});
