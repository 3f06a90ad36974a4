import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

/** Headless Chromium from PATH, for the system tests and the benchmark. */
export function launchChromium(): Promise<Browser> {
  const executablePath = (Deno.env.get("PATH") ?? "").split(delimiter)
    .flatMap((folder) =>
      ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name))
    )
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error("This needs Chromium on PATH.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
