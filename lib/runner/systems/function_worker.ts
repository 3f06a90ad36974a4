/** Runs one trial of a user's function, in a worker that is then thrown away. */

import { type Invocation, invoke } from "./invoke.ts";

// Standard output is the result's.
console.log = console.info = console.debug = console.error;

const scope = self as unknown as Pick<Worker, "onmessage" | "postMessage">;
scope.onmessage = async ({ data }: MessageEvent<Invocation>) => {
  scope.postMessage(await invoke(data));
};
