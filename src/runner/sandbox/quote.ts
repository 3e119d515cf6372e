/** One word, as a shell reads it. */
export const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

export const assignments = (variables: Record<string, string>) =>
  Object.entries(variables)
    .map(([name, value]) => `${name}=${quote(value)}`)
    .join(' ');
