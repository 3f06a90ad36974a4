/** The release, as in deno.json, which a packed copy of the kit does not carry. */
export const VERSION = "0.1.0";
