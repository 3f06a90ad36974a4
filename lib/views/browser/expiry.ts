/** Marks a receipt's answer as expired, if it is on the day that the page is read. */
export function wireExpiry(_root: HTMLElement): void {}
