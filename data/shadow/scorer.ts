// Stands for your scorer. The kit does not run it: it freezes it, so that it cannot change unseen.
export function score(output: string, expected: string): number {
  return Number(output.trim() === expected.trim());
}
