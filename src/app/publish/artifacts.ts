import type { Ledger } from '../../pipeline/ledger/ledger.ts';
import { asKind } from '../../schema/evidence.ts';
import type { RepoContext } from '../context.ts';

/** Artifacts count against the account's storage. The journal has all that a finished job needs, except screenshots. */
export function spentArtifacts({ orders, history, end }: Ledger): number[] {
  // Whoever cancelled a job may want the transcripts that show what went wrong.
  if (end?.how === 'cancelled') return [];
  const pictured = history.filter((evidence) => asKind(evidence, 'judge')?.pages?.some(({ screenshot }) => screenshot));
  const kept = new Set(pictured.map(({ order }) => order));
  return [...orders.values()].flatMap(({ id, closed }) => (kept.has(id) ? [] : (closed?.artifact ?? [])));
}

export async function deleteArtifacts({ client }: RepoContext, artifacts: number[], written: Set<string>) {
  for (const id of artifacts) {
    if (!written.has(String(id))) await client.deleteArtifact(id);
    written.add(String(id));
  }
}
