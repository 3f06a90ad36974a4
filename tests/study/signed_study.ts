import { freeze, gate, newKey, sign } from "../../lib/mod.ts";
import { study } from "../gate/study.ts";
import { folder } from "../support.ts";

export const daysFromNow = (days) => new Date(Date.now() + days * 86_400_000);

/** A study that Olive and Rex must sign, decided on a day. `signAs("owner")` signs its receipt. */
export async function signedStudy({ now = new Date(), change } = {}) {
  const keys = await folder();
  const signer = async (name, role) => ({ name, public_key: await newKey(keys.path(role)) });
  const signoff = {
    decision_owner: await signer("Olive", "owner"),
    independent_reviewer: await signer("Rex", "reviewer"),
  };
  const made = await study({ contract: { signoff } });
  await freeze(made.root, { now });
  const decision = await gate(made.root, await made.results(change), { now });
  return {
    ...made,
    ...decision,
    signAs: (role, path = decision.receipt) => sign(path, { key: keys.path(role), now }),
    async [Symbol.asyncDispose]() {
      await made[Symbol.asyncDispose]();
      await keys[Symbol.asyncDispose]();
    },
  };
}
