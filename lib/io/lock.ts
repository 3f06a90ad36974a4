import { withFile } from "./files.ts";

/**
 * Takes an exclusive lock on a file, which is made if need be. The system releases it when the
 * process ends, however it ends. With `wait: false`, returns `undefined` if another holds it.
 */
export async function lockFile(
  path: string,
  { wait }: { wait: boolean },
): Promise<AsyncDisposable | undefined> {
  const file = await withFile(path, () => Deno.open(path, { create: true, write: true }));
  if (wait) await file.lock(true);
  else if (!await file.tryLock(true)) return void file.close();
  return { [Symbol.asyncDispose]: () => Promise.resolve(file.close()) };
}
