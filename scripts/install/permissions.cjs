const { parseArgs } = require("node:util");

const FILES = ["--allow-read", "--allow-write"];
/** Every other variable reads as unset. */
const NO_SECRETS = ["--allow-env=PARITY_DEBUG,JUPYTER_PATH", "--ignore-env"];
/** A user's systems and checks may read any key, call any host and start any program. */
const USERS_CODE = [...FILES, "--allow-env", "--allow-net", "--allow-run", "--allow-sys"];

/**
 * The commands that need something other than files.
 *
 * @type {Record<string, (args: string[]) => string[]>}
 */
const NEEDS = {
  serve: (args) => ["--allow-read", ...NO_SECRETS, ...listening(args)],
  review: (args) => [...FILES, ...NO_SECRETS, ...listening(args)],
  lab: () => [...FILES, ...NO_SECRETS, "--allow-run"],
  // It calls no system, but it loads their code, and a module may connect as it loads.
  freeze: () => USERS_CODE,
  draft: () => USERS_CODE,
  run: () => USERS_CODE,
  judge: () => USERS_CODE,
  screen: () => USERS_CODE,
};

/**
 * Deno's permission flags for the arguments of `parity`.
 *
 * @param {string[]} args
 * @returns {string[]}
 */
function permissionFlags([command, ...args]) {
  return Object.hasOwn(NEEDS, command) ? NEEDS[command](args) : [...FILES, ...NO_SECRETS];
}

/**
 * The one address that `--host` names, or loopback. Text that is no address gets none, and the
 * command then refuses it.
 *
 * @param {string[]} args
 * @returns {string[]}
 */
function listening(args) {
  const options = { host: { type: "string", default: "127.0.0.1" } };
  const host = String(parseArgs({ args, options, strict: false }).values.host);
  if (require("node:net").isIPv6(host) && !host.includes("%")) return [`--allow-net=[${host}]`];
  return /^[\w-]+(\.[\w-]+)*$/.test(host) ? [`--allow-net=${host}`] : [];
}

/**
 * @param {string[]} args
 * @returns {boolean}
 */
function loadsUsersCode(args) {
  return permissionFlags(args) === USERS_CODE;
}

module.exports = { loadsUsersCode, permissionFlags };
