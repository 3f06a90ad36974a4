const WORDS = ["NaN", "Infinity", "-Infinity"];
const [QUOTE, BACKSLASH, MINUS, CAPITAL_I, CAPITAL_N] = [...'"\\-IN'].map((c) => c.charCodeAt(0));

/**
 * Python writes NaN and Infinity bare, which is not JSON. The function that this returns puts them
 * in quotes. It takes text that may be cut anywhere; end the text with a line break.
 */
export function notFiniteQuoter(): (chunk: string) => string {
  let [held, wasInString] = ["", false];
  return (chunk) => {
    const text = held + chunk;
    let [done, from, at, isInString] = ["", 0, 0, wasInString];
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) isInString = !isInString;
      else if (isInString) {
        if (code !== BACKSLASH) continue;
        if (at + 1 === text.length) break;
        at++;
      } else if (code === CAPITAL_N || code === CAPITAL_I || code === MINUS) {
        const ahead = text.slice(at, at + "-Infinity".length);
        const word = WORDS.find((word) => ahead.startsWith(word));
        if (word) {
          done += `${text.slice(from, at)}"${word}"`;
          from = at + word.length;
          at = from - 1;
        } else if (WORDS.some((word) => word.startsWith(ahead))) break;
      }
    }
    [held, wasInString] = [text.slice(at), isInString];
    return done + text.slice(from, at);
  };
}
