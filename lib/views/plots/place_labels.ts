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
export const LINE_HEIGHT = 13;
const DOT_ROOM = 6;
/** A label with no leader line keeps this far from other dots, or it could be read as theirs. */
const STRANGER_ROOM = 13;
/** Nearer to its dot than this, a leader line may cross that dot's neighbours. */
const LEADER_START = 10;
const REACHES = [8, 16, 26, 38, 52, 68, 86];
/** In turns from the right: beside the dot reads best, then above and below, then at a slant. */
const DIRECTIONS = [0, 8, 4, 12, 1, 15, 7, 9, 2, 14, 6, 10, 3, 13, 5, 11].map((step) => step / 16);

/** What stands by a dot: its name, or a number that a key explains. */
export interface DotLabel extends Placed {
  text: string;
}

/** How the dots of a figure are told apart. */
export interface Labelling {
  /** For each dot; `null` where not even a number fits. */
  labels: (DotLabel | null)[];
  /** The dots that have no name beside them, in the order of their numbers. */
  numbered: number[];
  /** How many dots are past the most that get a label. */
  passedOver: number;
}

/** A key longer than this is no help. */
const MOST_LABELS = 60;

/**
 * Names the first `mostNames` dots where there is room, and numbers the others from left to right.
 * The first dots get the best places.
 */
export function labelDots(
  dots: readonly (Spot & { label: string; isKey?: boolean })[],
  frame: Box,
  { paths, mostNames }: { paths: readonly (readonly Spot[])[]; mostNames: number },
): Labelling {
  const wanted = [...dots.keys()].slice(0, MOST_LABELS);
  const numbered = wanted.slice(mostNames);
  // A number takes room too, and may crowd out another name.
  while (true) {
    numbered.sort((a, b) => dots[a].x - dots[b].x);
    const texts = dots.map((dot, i) =>
      numbered.includes(i) ? `${numbered.indexOf(i) + 1}` : i < MOST_LABELS ? dot.label : ""
    );
    const turn = (i: number): number => dots[i].isKey ? 0 : numbered.includes(i) ? 1 : 2;
    const order = [...dots.keys()].sort((a, b) => turn(a) - turn(b));
    const places = placeLabels(order.map((i) => ({ ...dots[i], label: texts[i] })), frame, paths);
    const labels = texts.map((text, i) => {
      const place = places[order.indexOf(i)];
      return place && { ...place, text };
    });
    const crowded = wanted.filter((i) => !labels[i] && !numbered.includes(i));
    if (crowded.length === 0) return { labels, numbered, passedOver: dots.length - wanted.length };
    numbered.push(...crowded);
  }
}

/**
 * Puts each label at the nearest free place around its dot, in order, and off the lines of `paths`
 * if it can. A label that fits nowhere, or is empty, gets `null`: none covers a dot or another
 * label, and one that is near another dot has a leader line to its own.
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
    const strangers = dots.filter((other) => other !== dot);
    const free = placesAround(dot).filter(({ place, box, leader }) =>
      isInside(box) && [box, ...leader].every((piece) => isClear(piece, taken)) &&
      (place.leader || strangers.every((other) => distance(other, box) >= STRANGER_ROOM))
    );
    const best = free.find(({ box, reach }) => reach <= REACHES[2] && isClear(box, lines)) ??
      free[0];
    if (!best) return null;
    taken.push(best.box, ...best.leader);
    return best.place;
  });
}

/** Where a label could go, the nearest first, with the room that it and its leader would take. */
function placesAround(
  dot: Spot & { label: string },
): { place: Placed; box: Box; reach: number; leader: Box[] }[] {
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
        reach,
        leader: reach > LEADER_START ? pathBoxes([along(LEADER_START), end]) : [],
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

function distance({ x, y }: Spot, box: Box): number {
  return Math.hypot(
    Math.max(box.left - x, 0, x - box.right),
    Math.max(box.top - y, 0, y - box.bottom),
  );
}
