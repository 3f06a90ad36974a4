// The public API for side-by-side verdicts, graders and run history.
export {};
