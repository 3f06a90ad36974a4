/** Sums of prices carry rounding dust, which must not cost a call that fits exactly. */
const DUST = 1e-12;

/** Dollars that are set aside before each call, so that calls under way cannot pass the limit. */
export class Budget {
  readonly limit: number;
  #spent: number;
  #held = 0;
  #open = 0;
  #waiting: { amount: number; answer(granted: boolean): void }[] = [];

  constructor(limit: number, spent: number) {
    this.limit = limit;
    this.#spent = spent;
  }

  get spent(): number {
    return this.#spent;
  }

  /** Waits for calls under way to return what they do not use. False if `amount` can never fit. */
  reserve(amount: number): Promise<boolean> {
    return new Promise((answer) => {
      this.#waiting.push({ amount, answer });
      this.#serve();
    });
  }

  /** Ends a reservation, and keeps only what was charged. */
  settle(amount: number, charged: number): void {
    this.#held = --this.#open === 0 ? 0 : this.#held - amount;
    this.#spent += charged;
    this.#serve();
  }

  #serve(): void {
    while (this.#waiting.length > 0) {
      const { amount, answer } = this.#waiting[0];
      const fits = amount === 0 || this.#spent + this.#held + amount <= this.limit + DUST;
      if (!fits && this.#open > 0) return;
      if (fits) [this.#held, this.#open] = [this.#held + amount, this.#open + 1];
      this.#waiting.shift();
      answer(fits);
    }
  }
}
