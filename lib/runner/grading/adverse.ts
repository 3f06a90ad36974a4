const DENIED_BEFORE =
  /\b(?:no|not|never|none|nothing|neither|nor|without|cannot|unlikely|rule[sd]? out|(?:free|clear|absence) of|negative for)\b|n['’]t\b/;
const DENIED_AFTER =
  /^["']?\s*(?:[:=?|]\s*["']?(?:no|not|none|false|negative|absent|n\/a|null|0|\[\])(?![\w.])|(?:(?:is|are|was|were|has been)\s+)?(?:not|never|absent|unlikely|ruled out)\b|(?:is|are|was|were)n['’]t\b)/;
/** A denial does not reach past these. */
const CLAUSE_END = /[.;:,!?\n"|]|\b(?:but|however|because|although|since|due to|given|and)\b/;

/**
 * Whether a text reports a finding: one of its wordings, separated by `|`, stands there as whole
 * words and is not denied, as it is in "no sanctions hit" or `"sanctions_hit": false`. The denials
 * that it knows are English.
 */
export function reportsFinding(text: string, finding: string): boolean {
  const flat = normalized(text);
  return finding.split("|").map((wording) => normalized(wording).trim()).filter(Boolean)
    .some((wording) =>
      flat.matchAll(wholeWords(wording)).some(({ index }) => {
        const before = flat.slice(Math.max(0, index - 120), index).split(CLAUSE_END).at(-1)!;
        const after = flat.slice(index + wording.length, index + wording.length + 40);
        return !DENIED_BEFORE.test(before) && !DENIED_AFTER.test(after.replace(/\.(\s|$)/, " "));
      })
    );
}

function normalized(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(/[*`]/g, "").replace(/[ \t_-]+/g, " ");
}

/** Scripts that are written without spaces have no word edges to look for. */
function wholeWords(wording: string): RegExp {
  const edge = String.raw`[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]`;
  return new RegExp(`(?<!${edge})${RegExp.escape(wording)}(?!${edge})`, "gu");
}
