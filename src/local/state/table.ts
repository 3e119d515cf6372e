import type { Row } from './records.ts';

/** Rows in memory, in order of creation. Every change is also handed to `record`. */
export class Table<T extends Row> {
  readonly #rows = new Map<number, T>();
  readonly #indexes = new Map<keyof T, Map<unknown, Set<T>>>();
  readonly #nextId: () => number;
  readonly #record: (id: number, row: T | null) => void;

  constructor(rows: Iterable<T>, nextId: () => number, record: (id: number, row: T | null) => void) {
    for (const row of rows) this.#rows.set(row.id, row);
    this.#nextId = nextId;
    this.#record = record;
  }

  all = () => [...this.#rows.values()];
  find = (id: number) => this.#rows.get(id);

  /** For an id that another row holds. */
  get(id: number) {
    const row = this.#rows.get(id);
    if (!row) throw new Error(`The stand-in's state has no record ${id}.`);
    return row;
  }

  /** Looks up by a field that never changes. */
  where<K extends keyof T>(field: K, value: T[K]) {
    let index = this.#indexes.get(field);
    if (!index) {
      this.#indexes.set(field, (index = new Map()));
      for (const row of this.#rows.values()) enter(index, row[field], row);
    }
    return [...(index.get(value) ?? [])];
  }

  add(fields: Omit<T, 'id'>) {
    const row = { ...fields, id: this.#nextId() } as T;
    this.#rows.set(row.id, row);
    for (const [field, index] of this.#indexes) enter(index, row[field], row);
    this.#record(row.id, row);
    return row;
  }

  update(row: T, changes: Partial<T>) {
    this.#record(row.id, Object.assign(row, changes));
    return row;
  }

  remove(row: T) {
    this.#rows.delete(row.id);
    for (const [field, index] of this.#indexes) index.get(row[field])?.delete(row);
    this.#record(row.id, null);
  }
}

function enter<T>(index: Map<unknown, Set<T>>, key: unknown, row: T) {
  index.set(key, (index.get(key) ?? new Set<T>()).add(row));
}
