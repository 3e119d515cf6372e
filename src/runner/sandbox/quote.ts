import { quote } from '../../schema/shell.ts';

export const assignments = (variables: Record<string, string>) =>
  Object.entries(variables)
    .map(([name, value]) => `${name}=${quote(value)}`)
    .join(' ');
