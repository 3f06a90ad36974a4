/** A point on the screen, in pixels. */
export interface Spot {
  x: number;
  y: number;
}

/** A rectangle on the screen. */
export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** Where a label's centre goes and, if that is far from its dot, where its leader line ends. */
export interface Placed extends Spot {
  leader: Spot | null;
}

export const LABEL_SIZE = 11;
const [CHARACTER_WIDTH, LINE_HEIGHT, DOT_ROOM] = [6.3, 13, 6];
const REACHES = [8, 16, 26, 38, 52];
/** In turns from the right: beside the dot reads best, then above and below, then at a slant. */
const DIRECTIONS = [0, 8, 4, 12, 1, 15, 7, 9, 2, 14, 6, 10, 3, 13, 5, 11].map((step) => step / 16);

/**
 * Puts each label at the nearest free place around its dot, in order. A label that fits nowhere, or
 * is empty, gets `null`: none ever covers a dot or another label.
 */
export function placeLabels(
  dots: readonly (Spot & { label: string })[],
  frame: Box,
): (Placed | null)[] {
  const taken = dots.map((dot) => around(dot, DOT_ROOM, DOT_ROOM));
  const isInside = (box: Box): boolean =>
    box.left >= frame.left && box.right <= frame.right && box.top >= frame.top &&
    box.bottom <= frame.bottom;
  return dots.map((dot) => {
    if (dot.label === "") return null;
    const [halfWidth, halfHeight] = [dot.label.length * CHARACTER_WIDTH / 2, LINE_HEIGHT / 2];
    for (const reach of REACHES) {
      for (const turn of DIRECTIONS) {
        const [dx, dy] = [Math.cos(2 * Math.PI * turn), -Math.sin(2 * Math.PI * turn)];
        const along = (length: number): Spot => ({
          x: dot.x + dx * length,
          y: dot.y + dy * length,
        });
        const [end, side] = [along(reach), Math.sign(Math.round(dx * 100))];
        const centre = {
          x: end.x + side * halfWidth,
          y: end.y + (side === 0 ? dy * halfHeight : 0),
        };
        const box = around(centre, halfWidth, halfHeight);
        const line = REACHES.filter((length) => length < reach).map((at) =>
          around(along(at), 1, 1)
        );
        const isFree = (next: Box): boolean => !taken.some((other) => overlap(next, other));
        const crosses = line.slice(1).some((piece) => !isFree(piece));
        if (!isInside(box) || !isFree(box) || crosses) continue;
        taken.push(box, ...line);
        return { ...centre, leader: line.length > 0 ? end : null };
      }
    }
    return null;
  });
}

function around({ x, y }: Spot, halfWidth: number, halfHeight: number): Box {
  return { left: x - halfWidth, right: x + halfWidth, top: y - halfHeight, bottom: y + halfHeight };
}

function overlap(a: Box, b: Box): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}
