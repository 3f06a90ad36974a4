/**
 * Has Deno ask for a permission now, before any clock runs or any attempt can be used up on its
 * lack. Returns the problem, if it is not granted. `purpose` ends a sentence: `to call system
 * small`.
 */
export async function permissionProblems(
  permission: Deno.PermissionDescriptor,
  purpose: string,
): Promise<string[]> {
  if ((await Deno.permissions.request(permission)).state === "granted") return [];
  return [
    `Deno's --allow-${permission.name} is needed ${purpose}. Run this in a terminal, where Deno ` +
    "asks, or install or run parity with --allow-env, --allow-net (for models) and --allow-run " +
    "(for commands).",
  ];
}
