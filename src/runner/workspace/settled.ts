/** As `Promise.all`, but a failure waits for the rest, so that nothing still writes to a folder that is being cleared. */
export async function settled<T extends readonly unknown[] | []>(work: T) {
  await Promise.allSettled(work);
  return Promise.all(work);
}
