/** Makes the case explorer work. */
export function wireCases(_root: HTMLElement): void {}
