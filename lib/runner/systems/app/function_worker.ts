import { type Ending, type Invocation, invoke } from "./invoke.ts";

const NAME = "parity-trial";

/**
 * A worker of its own gives the trial fresh modules, and can be stopped even in an endless loop.
 */
export function inWorker(invocation: Invocation, signal: AbortSignal): Promise<Ending> {
  // This module is the worker too, so its address is right both as source and once packed.
  const worker = new Worker(import.meta.url, { type: "module", name: NAME });
  return new Promise<Ending>((resolve) => {
    signal.addEventListener("abort", () => resolve({ thrown: { message: "stopped" } }));
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => {
      event.preventDefault();
      resolve({ thrown: { message: event.message } });
    };
    worker.postMessage(invocation);
  }).finally(() => worker.terminate());
}

if (self.name === NAME) {
  // Standard output is the result's.
  console.log = console.info = console.debug = console.error;
  const scope = self as unknown as Pick<Worker, "onmessage" | "postMessage">;
  scope.onmessage = async ({ data }: MessageEvent<Invocation>) => {
    scope.postMessage(await invoke(data));
  };
}
