# Invented prices for invented systems, in dollars per million tokens.
# in-house has none, on purpose.
version: 1
date: 2027-01-02
models:
  large: { input: 3, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6, output: 15 }
  thinker: { input: 2, cache_read: 0.5, output: 12 }
  medium: { input: 1.25, cache_read: 0.125, output: 7 }
  terse: { input: 1, cache_read: 0.1, output: 5 }
  small: { input: 0.1, cache_read: 0.025, output: 0.5 }
