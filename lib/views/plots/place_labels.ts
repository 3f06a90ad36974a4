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
const CHARACTER_WIDTH = 6.1;
const LINE_HEIGHT = 13;
const DOT_ROOM = 6;
const REACHES = [8, 16, 26, 38, 52];
/** In turns from the right: beside the dot reads best, then above and below, then at a slant. */
const DIRECTIONS = [0, 8, 4, 12, 1, 15, 7, 9, 2, 14, 6, 10, 3, 13, 5, 11].map((step) => step / 16);

/**
 * Puts each label at the nearest free place around its dot, in order, and off the lines of `paths`
 * if it can. A label that fits nowhere, or is empty, gets `null`: none covers a dot or another
 * label.
 */
export function placeLabels(
  dots: readonly (Spot & { label: string })[],
  frame: Box,
  paths: readonly (readonly Spot[])[] = [],
): (Placed | null)[] {
  const taken = dots.map((dot) => around(dot, DOT_ROOM, DOT_ROOM));
  const lines = paths.flatMap(pathBoxes);
  const isClear = (box: Box, of: readonly Box[]): boolean =>
    !of.some((other) => overlap(box, other));
  const isInside = (box: Box): boolean =>
    box.left >= frame.left && box.right <= frame.right && box.top >= frame.top &&
    box.bottom <= frame.bottom;
  return dots.map((dot) => {
    if (dot.label === "") return null;
    const free = placesAround(dot).filter(({ box, leader }) =>
      isInside(box) && [box, ...leader.slice(1)].every((piece) => isClear(piece, taken))
    );
    const best = free.find(({ box, leader }) => leader.length < 3 && isClear(box, lines)) ??
      free[0];
    if (!best) return null;
    taken.push(best.box, ...best.leader);
    return best.place;
  });
}

/** Where a label could go, the nearest first, with the room that it and its leader would take. */
function placesAround(dot: Spot & { label: string }): { place: Placed; box: Box; leader: Box[] }[] {
  const halfWidth = (dot.label.length + 1) * CHARACTER_WIDTH / 2;
  const halfHeight = LINE_HEIGHT / 2;
  return REACHES.flatMap((reach, step) =>
    DIRECTIONS.map((turn) => {
      const dx = Math.cos(2 * Math.PI * turn);
      const dy = -Math.sin(2 * Math.PI * turn);
      const along = (length: number): Spot => ({ x: dot.x + dx * length, y: dot.y + dy * length });
      const end = along(reach);
      const side = Math.sign(Math.round(dx * 100));
      const centre = { x: end.x + side * halfWidth, y: end.y + (side === 0 ? dy * halfHeight : 0) };
      return {
        place: { ...centre, leader: step > 0 ? end : null },
        box: around(centre, halfWidth, halfHeight),
        leader: REACHES.slice(0, step).map((length) => around(along(length), 1, 1)),
      };
    })
  );
}

/** A line as points, closer together than a label is high. */
function pathBoxes(path: readonly Spot[]): Box[] {
  return path.slice(1).flatMap((to, i) => {
    const dx = to.x - path[i].x;
    const dy = to.y - path[i].y;
    const length = Math.ceil(Math.hypot(dx, dy) / DOT_ROOM);
    return Array.from(
      { length },
      (_, k) => around({ x: to.x - dx * k / length, y: to.y - dy * k / length }, 0, 0),
    );
  });
}

function around({ x, y }: Spot, halfWidth: number, halfHeight: number): Box {
  return { left: x - halfWidth, right: x + halfWidth, top: y - halfHeight, bottom: y + halfHeight };
}

function overlap(a: Box, b: Box): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}
