import { binomialBounds } from "../../stats/bounds/binomial.ts";
import { mean } from "../../stats/descriptive.ts";

/** One wording of a case, as the search sees it. What it lacks is empty. */
export interface SearchedCase {
  id: string;
  /** The id as a system gets it, where `id` is a hash of that. */
  typedId: string;
  isHoldout: boolean;
  /** What the user says, a turn each. */
  questions: string[];
  key: string;
  /** Its input is a whole logged conversation. */
  isConversation?: boolean;
  fixtures: string;
}

/** A text that a system has for every case: a prompt, a shared fixture, a file of its own. */
export interface SharedText {
  place: string;
  text: string;
}

/** Cases whose key, or whose question alone, shows where it should not. */
export interface Leak {
  kind: "id" | "question_and_key" | "question" | "input" | "fixtures";
  /** The shared text that holds them. */
  place?: string;
  cases: string[];
}

/** The chance that honest ids, inputs or fixtures are taken to give the key away. */
const ALPHA = 0.001;
/** A long key is known by its first words. */
const KEY_WORDS = 12;
/** A shorter question, such as "yes please", may stand in any prompt. */
const QUESTION_WORDS = 4;
/** A key goes with a question if it is within this many characters of it. */
const NEAR = 200;
/** A word that at most this share of the cases have as their key is in no id by chance. */
const RARE_KEY = 0.05;
/** Keys are labels, and not facts to extract, if each is that of so many cases on average. */
const CASES_PER_LABEL = 5;
/** Users name their own label now and then, but not in this share of the cases. */
const NEARLY_ALL = 0.95;
const ANSWER_CUE = /(?<= )(answer|expected( output)?|solution|gold|ground truth)( is)? /g;
const WORD =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]|(?:(?![\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}])[\p{L}\p{M}\p{N}])+/gu;

/**
 * Searches ids, inputs, fixtures and shared texts for answer keys. A text gives a key away only if,
 * across cases, it shows its own case's key more often than it shows another's: a list of all the
 * labels, or of all the options, tells nothing.
 */
export function findLeaks(cases: readonly SearchedCase[], shared: readonly SharedText[]): Leak[] {
  const keyed = cases.map((item) => ({ ...item, key: keyWords(item.key) })).filter(({ key }) =>
    key
  );
  const keys = new Keys(keyed.map(({ key }) => key));
  const givenAway = (
    among: typeof keyed,
    keysIn: (item: SearchedCase) => Set<string>,
  ): SearchedCase[] => {
    const showing = among.map((item) => ({ item, shown: keysIn(item) }))
      .filter(({ shown }) => shown.size > 0);
    const hits = showing.filter(({ item, shown }) => shown.has(item.key)).map(({ item }) => item);
    // Unequal chances vary less than their mean does, so the bound holds (Hoeffding, 1956).
    const chance = mean(showing.map(({ shown }) => keys.share(shown)));
    return binomialBounds(hits.length, showing.length, ALPHA).lower > chance ? hits : [];
  };

  const oneEach = [...new Map(keyed.map((item) => [item.id, item])).values()];
  const inId = ({ typedId }: SearchedCase): Set<string> => keys.anywhereIn(words(typedId));
  const rareInId = oneEach.filter((item) =>
    /\p{L}{4}/u.test(item.key) && inId(item).has(item.key) && keys.share(inId(item)) <= RARE_KEY
  );
  const asked = ({ questions }: SearchedCase): string => words(questions.join("\n"));
  const tagged = keys.areLabels ? givenAway(oneEach, (item) => keys.anywhereIn(asked(item))) : [];
  const found: [Leak["kind"], SearchedCase[]][] = [
    ["id", [...givenAway(oneEach, inId), ...rareInId]],
    ["input", [
      ...givenAway(oneEach, (item) => keys.afterCueIn(asked(item))),
      ...tagged.length >= NEARLY_ALL * oneEach.length ? tagged : [],
    ]],
    ["fixtures", givenAway(oneEach, ({ fixtures }) => keys.afterCueIn(words(fixtures)))],
  ];
  return [
    ...found.map(([kind, items]) => ({ kind, cases: idsIn(items) })),
    ...quotedHoldout(cases.filter(({ isHoldout }) => isHoldout), shared),
  ].filter(({ cases }) => cases.length > 0);
}

function quotedHoldout(holdout: readonly SearchedCase[], shared: readonly SharedText[]): Leak[] {
  if (shared.length === 0) return [];
  const questions = holdout.map((item) => {
    const [longest = ""] = item.questions.toSorted((a, b) => b.length - a.length);
    return { item, question: words(longest) };
  }).filter(({ question }) => question.trim().split(" ").length >= QUESTION_WORDS);
  return shared.flatMap(({ place, text }): Leak[] => {
    const all = words(text);
    const quoted = questions.filter(({ question }) => all.includes(question));
    const { withKey = [], alone = [] } = Object.groupBy(quoted, ({ item, question }) => {
      const key = ` ${keyWords(item.key)} `;
      const parts = all.split(question);
      const isNear = parts.slice(1).some((after, i) =>
        ` ${parts[i].slice(-NEAR - key.length)} | ${after.slice(0, NEAR + key.length)} `.includes(
          key,
        )
      );
      return key.trim() && isNear ? "withKey" : "alone";
    });
    return [
      { kind: "question_and_key", place, cases: idsIn(withKey.map(({ item }) => item)) },
      { kind: "question", place, cases: idsIn(alone.map(({ item }) => item)) },
    ];
  });
}

/** The keys of all cases, to be found in a text's words. */
class Keys {
  readonly areLabels: boolean;
  #shares = new Map<string, number>();
  #starts = new Set<string>();

  constructor(keys: readonly string[]) {
    for (const [key, { length }] of Map.groupBy(keys, (key) => key)) {
      this.#shares.set(key, length / keys.length);
      key.split(" ").forEach((_, i, all) => this.#starts.add(all.slice(0, i + 1).join(" ")));
    }
    this.areLabels = this.#shares.size * CASES_PER_LABEL <= keys.length;
  }

  /** The share of the cases whose key is one of these. */
  share(keys: ReadonlySet<string>): number {
    return [...keys].reduce((total, key) => total + this.#shares.get(key)!, 0);
  }

  anywhereIn(text: string): Set<string> {
    return this.#at(text, text.matchAll(/ /g));
  }

  /** Those that follow words such as "the answer is". */
  afterCueIn(text: string): Set<string> {
    return this.#at(text, text.matchAll(ANSWER_CUE));
  }

  #at(text: string, cues: Iterable<RegExpExecArray>): Set<string> {
    const found = new Set<string>();
    for (const cue of cues) {
      const start = cue.index + cue[0].length;
      for (let end = text.indexOf(" ", start); end > 0; end = text.indexOf(" ", end + 1)) {
        const phrase = text.slice(start, end);
        if (!this.#starts.has(phrase)) break;
        if (this.#shares.has(phrase)) found.add(phrase);
      }
    }
    return found;
  }
}

/** A text's words in lower case, with a space before and after each. JSON's `\n` is a space. */
function words(text: string): string {
  const plain = text.normalize("NFKC").replace(/\\[nt]/g, " ").toLowerCase();
  return ` ${plain.match(WORD)?.join(" ") ?? ""} `;
}

function keyWords(key: string): string {
  return words(key).trim().split(" ", KEY_WORDS).join(" ");
}

function idsIn(cases: readonly SearchedCase[]): string[] {
  return [...new Set(cases.map(({ id }) => id))];
}
