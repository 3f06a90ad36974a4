import { dirname, join } from "node:path";
import { ParityError } from "../core/error.ts";
import { byText } from "../core/order.ts";

/** Runs a file operation, and turns the system's refusal into a message that names the path. */
export async function withFile<T>(path: string, operation: () => Promise<T>): Promise<T> {
  try {
    return await operation();
  } catch (error) {
    const reason = systemReason(error);
    throw reason
      ? new ParityError("file_error", `${path}: ${reason}.`, { path, cause: error })
      : error;
  }
}

/** Why the operating system refused, such as a full disk; `undefined` for any other error. */
export function systemReason(error: unknown): string | undefined {
  const { NotFound, PermissionDenied, IsADirectory, NotCapable } = Deno.errors;
  if (error instanceof NotFound) return "there is no such file or folder. Check the path";
  if (error instanceof PermissionDenied || error instanceof NotCapable) {
    return "permission was denied";
  }
  if (error instanceof IsADirectory) return "it is a folder, not a file";
  if (!(error instanceof Error) || error instanceof ParityError) return undefined;
  return error.message.match(/^(.*?) \(os error \d+\)/s)?.[1].toLowerCase();
}

/** A small text file, without its byte-order mark. */
export async function readText(path: string): Promise<string> {
  return new TextDecoder().decode(await withFile(path, () => Deno.readFile(path)));
}

/** What is at this path; `undefined` if nothing is. */
export function statIfExists(path: string): Promise<Deno.FileInfo | undefined> {
  return Deno.stat(path).catch(() => undefined);
}

/**
 * Writes a file so that a reader, or a crash, meets the old content or the whole new one. Makes the
 * folder if need be.
 */
export async function writeWhole(path: string, content: string | Uint8Array): Promise<void> {
  const draft = draftPath(path);
  await withFile(path, async () => {
    await Deno.mkdir(dirname(path), { recursive: true });
    await clearDrafts(dirname(path));
    try {
      await Deno.writeFile(
        draft,
        typeof content === "string" ? new TextEncoder().encode(content) : content,
      );
      using written = await Deno.open(draft, { write: true });
      await written.syncData();
      await Deno.rename(draft, path);
    } catch (error) {
      await Deno.remove(draft).catch(() => {});
      throw error;
    }
  });
}

/** Where this process writes a file before that takes the place of `path`. */
export function draftPath(path: string): string {
  return `${path}.${crypto.randomUUID().slice(0, 8)}.parity-${Deno.pid}.tmp`;
}

/** Removes the drafts that a killed process left in a folder. Those of a running one stay. */
export async function clearDrafts(folder: string): Promise<void> {
  for (const { name } of await Array.fromAsync(Deno.readDir(folder)).catch(() => [])) {
    const [, writer] = name.match(/\.[\da-f]{8}\.parity-(\d+)\.tmp$/) ?? [];
    if (writer !== undefined && !await mayBeWriting(Number(writer), join(folder, name))) {
      await Deno.remove(join(folder, name)).catch(() => {});
    }
  }
}

/** No write pauses this long. */
const ABANDONED_MS = 60_000;

/**
 * A signal needs a permission that reading and writing do not, so a draft's age may have to tell.
 */
async function mayBeWriting(pid: number, draft: string): Promise<boolean> {
  if (pid === Deno.pid) return true;
  if (Deno.permissions.querySync({ name: "run" }).state === "granted") {
    try {
      Deno.kill(pid, 0);
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return false;
    }
  }
  return Date.now() - Number((await statIfExists(draft))?.mtime) < ABANDONED_MS;
}

/** What tools leave in a folder, and no result depends on. */
const CLUTTER = /^(\.|node_modules$|__pycache__$|Thumbs\.db$)|\.pyc$/;

/** The names in a folder that a hash of it covers, in order: all but hidden files and caches. */
export async function namesToHash(folder: string, { withClutter = false } = {}): Promise<string[]> {
  const entries = await withFile(folder, () => Array.fromAsync(Deno.readDir(folder)));
  return entries.map(({ name }) => name).filter((name) => withClutter || !CLUTTER.test(name)).sort(
    byText,
  );
}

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
