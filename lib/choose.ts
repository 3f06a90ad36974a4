// The public API for choosing among candidates.
export {};
