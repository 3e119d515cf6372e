import { join } from 'node:path';
import { expect, test } from 'vitest';
import { storeLfsObjects } from '../../src/app/observe/lfs.ts';
import { LfsRefusal, lfsServer } from '../../src/git/lfs-server.ts';
import { Mirror } from '../../src/git/mirror.ts';
import { sha256 } from '../../src/schema/hash.ts';
import { formatPointer } from '../../src/schema/lfs.ts';
import { hosted, scratch } from './harness.ts';

const KEY = `AIza${'Sy7pQ'.repeat(7)}`;
const pointerTo = (content) => ({ oid: sha256(content), size: content.length });
const byHash = (...contents) => new Map(contents.map((content) => [sha256(content), Buffer.from(content)]));

async function lfs() {
  const { standIn, tokens } = await hosted();
  const remoteAs = (login) => ({ url: `${standIn.serverUrl}/owner/demo.git`, token: tokens[login] });
  const mirror = await Mirror.open(join(scratch(), 'mirror'));
  /** The App's check of work that writes `a.bin`, and whose artifact holds these contents by their claimed hash. */
  async function receive(text, carried, earlier = '') {
    const [before, after] = await Promise.all(
      [earlier, text].map((file) => mirror.edit(undefined, new Map([['a.bin', file]]))),
    );
    const artifact = new Map([...carried].map(([oid, content]) => [`lfs/${oid}`, content]));
    return storeLfsObjects({ mirror, remote: remoteAs('app') }, before, after, artifact);
  }
  return { receive, server: lfsServer(remoteAs('app')), reader: lfsServer(remoteAs('reader')) };
}

test('objects go up in batches, with write access only, and come down again', async () => {
  const { server, reader } = await lfs();
  const contents = Array.from({ length: 101 }, (_, n) => `object ${n}`);
  await expect(reader.upload(byHash('a'))).rejects.toThrow(LfsRefusal);
  await expect(server.upload(new Map([[sha256('a'), Buffer.from('b')]]))).rejects.toThrow(/does not match/);
  await server.upload(byHash(...contents));
  expect(await reader.lacking([...contents, 'a'].map(pointerTo))).toEqual([pointerTo('a')]);
  expect(String(await reader.download(pointerTo('object 100')))).toBe('object 100');
});

test('the App refuses content that is not what its pointer says, and any pointer to nothing', async () => {
  const { receive, server } = await lfs();
  const pointer = pointerTo('honest');
  for (const [text, carried] of [
    [formatPointer(pointer), new Map([[pointer.oid, Buffer.from('forged')]])],
    [formatPointer({ ...pointer, size: 1 }), byHash('honest')],
    [formatPointer(pointer), byHash()],
    [`\n${formatPointer(pointer).replaceAll('\n', '\r\n')}`, byHash()],
  ]) {
    expect(await receive(text, carried)).toEqual({ ending: 'malformed', detail: expect.stringContaining('a.bin') });
  }
  expect(await server.lacking([pointer])).toEqual([pointer]);

  expect(await receive(formatPointer(pointer), byHash('honest'))).toBeUndefined();
  expect(await receive(formatPointer(pointer), byHash())).toBeUndefined();
  expect(await receive(formatPointer({ ...pointer, size: 1 }), byHash())).toMatchObject({ ending: 'malformed' });
});

test('the App stores no content with a credential, unless the earlier version had it', async () => {
  const { receive, server } = await lfs();
  const [earlier, later] = [`${KEY}\n`, `${KEY}\nmore rows\n`];
  const work = [formatPointer(pointerTo(later)), byHash(later)];
  expect(await receive(...work)).toEqual({ secrets: [{ file: 'a.bin', line: 1, rule: 'google' }] });
  expect(await server.lacking([pointerTo(later)])).toHaveLength(1);
  await server.upload(byHash(earlier));
  expect(await receive(...work, formatPointer(pointerTo(earlier)))).toBeUndefined();
});
