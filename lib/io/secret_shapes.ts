/** What a secret looks like, wherever the kit hides one. */

const SHAPES = [
  /\b(?:sk-[\w-]{16,}|AIza[\w-]{30,}|gh[pousr]_\w{30,}|AKIA[A-Z0-9]{16}|xox[a-z]-[\w-]{10,})/,
  /\b(?:[sr]k_(?:live|test)_|whsec_|github_pat_|glpat-)[\w-]{16,}|\b(?:hf|npm)_[a-z\d]{30,}/,
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/,
  /(?<=\bBearer )[\w.~+/=-]{16,}/,
  /(?<=:\/\/)[^\s/@"]+:[^\s/@"]+(?=@)/,
  /(?<=[?&-][\w-]*(?:key|token|secret|password)=)[^\s&"]+/,
];

/** Well-known keys and tokens, private keys, and credentials in a header, an address or a flag. */
export const KEY_SHAPES: RegExp = new RegExp(SHAPES.map(({ source }) => source).join("|"), "gi");

/** A setting or a flag whose value is a secret: `x-api-key`, `dbPassword`, `--token`. */
export const SECRET_SETTING =
  /^[\w-]*((api|access|private|secret)[_-]?key|authorization|password|secret|token)$|^--key$/i;
