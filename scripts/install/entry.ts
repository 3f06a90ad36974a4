// What the launcher runs. The first run downloads the libraries that deno.lock names. If that
// failed before any code ran, Deno would exit with 1, which means "the answer is no"; so the
// command is imported by an address that Deno cannot follow in advance.
try {
  await import(import.meta.resolve("../parity.ts"));
} catch (error) {
  console.error(
    "error: Parity Kit cannot load its libraries. Its first run downloads them from your npm " +
      `registry, so run parity --version once with a network. ${(error as Error).message}`,
  );
  Deno.exitCode = 2;
}
