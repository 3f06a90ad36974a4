import { dirname } from "node:path";
import { ParityError } from "../core/error.ts";

/** Runs a file operation, and turns the system's refusal into a message that names the path. */
export async function withFile<T>(path: string, operation: () => Promise<T>): Promise<T> {
  try {
    return await operation();
  } catch (error) {
    const { NotFound, PermissionDenied, IsADirectory, NotCapable } = Deno.errors;
    const reason = error instanceof NotFound
      ? "there is no such file or folder. Check the path"
      : error instanceof PermissionDenied || error instanceof NotCapable
      ? "permission was denied"
      : error instanceof IsADirectory
      ? "it is a folder, not a file"
      : error instanceof Error && "code" in error && /^E[A-Z]+$/.test(`${error.code}`)
      ? error.message.replace(/ \(os error.*/s, "").toLowerCase()
      : undefined;
    throw reason ? new ParityError(`${path}: ${reason}.`, { cause: error }) : error;
  }
}

/** A small text file, without its byte-order mark. */
export async function readText(path: string): Promise<string> {
  return new TextDecoder().decode(await withFile(path, () => Deno.readFile(path)));
}

/** What is at this path; `undefined` if nothing is. */
export function statOf(path: string): Promise<Deno.FileInfo | undefined> {
  return Deno.stat(path).catch(() => undefined);
}

/**
 * Writes a file so that a reader, or a crash, meets the old content or the whole new one. Makes the
 * folder if need be.
 */
export async function writeWhole(path: string, content: string | Uint8Array): Promise<void> {
  const draft = `${path}.${crypto.randomUUID().slice(0, 8)}.tmp`;
  await withFile(path, async () => {
    await Deno.mkdir(dirname(path), { recursive: true });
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
