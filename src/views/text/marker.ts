/** A hidden tag by which Slipway knows its own comment. `escape.ts` breaks this opening in all other text. */
export const marker = (key: string) => `<!-- slipway:${encodeURIComponent(key).replaceAll('-', '%2D')} -->`;
