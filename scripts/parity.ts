/**
 * The `parity` command.
 *
 * @module
 */

import { main } from "./cli/main.ts";

Deno.exitCode = await main(Deno.args);
