import { lstatSync } from 'node:fs';
import { orNothing } from '../../schema/or-nothing.ts';

/** Git's `-z` lists, as Latin-1 text, so that any file name goes back to git byte for byte. */
export const fromListing = ({ bytes }: { bytes: Buffer }) => bytes.toString('latin1').split('\0').filter(Boolean);
export const toListing = (rows: string[]) => Buffer.from(rows.map((row) => `${row}\0`).join(''), 'latin1');
export const lines = (rows: string[]) => rows.map((row) => `${row}\n`).join('');

/** Between a listed name and the name that people read. */
export const decoded = (name: string) => Buffer.from(name, 'latin1').toString();
export const encoded = (path: string) => Buffer.from(path).toString('latin1');

/** The path in a row of `ls-tree` or `ls-files --stage`. */
export const pathIn = (row: string) => row.slice(row.indexOf('\t') + 1);

export const onDisk = ({ dir }: { dir: string }, path: string) => Buffer.from(`${encoded(dir)}/${path}`, 'latin1');

export const statOf = (folder: { dir: string }, path: string) => orNothing(() => lstatSync(onDisk(folder, path)));
