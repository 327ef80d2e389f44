import type { Contents, IfAbsent, Plan, Shape } from './plan.ts';

export function ifAbsentOf(shapes: Shape[]): IfAbsent {
  const ways = shapes
    .filter(({ contents }) => contents?.container === 'object')
    // A tree would never end if each level's fixed values called for the next.
    .map(({ contents, repeats }) => (repeats ? 'nothing' : contents?.ifAbsent));
  if (ways.length === 0 || ways.includes('nothing')) return 'nothing';
  return ways.includes('make') ? 'make' : 'demand';
}

/** Works out what the guest must give in an object whose members are planned, and what follows if it is left out. */
export function settlePresence(contents: Contents, requiredByTool: string[]): void {
  let holdsRule = false;
  for (const [key, plan] of contents.named) {
    const isRequired = requiredByTool.includes(key);
    // A value that must be given whenever its holder is has no default to fall back on.
    const isBoundToHolder = isRequired && plan.shapes.every((shape) => !shape.contents);
    holdsRule ||= plan.ifAbsent === 'make' || (plan.ifAbsent === 'demand' && !isBoundToHolder);
    if (isRequired && !plan.isShown && plan.shapes.length > 0) plan.ifAbsent = 'make';
    if (plan.ifAbsent === 'demand' || (isRequired && plan.isShown && plan.ifAbsent !== 'make'))
      contents.required.push(key);
  }
  const members = [...contents.named.values()];
  if (holdsRule) contents.ifAbsent = contents.required.length > 0 ? 'demand' : 'make';
  contents.holdsFixed = members.some(holdsFixed);
  contents.isBare = members.length > 0 && !contents.rest && members.every(({ isShown }) => !isShown);
}

function holdsFixed({ supply, shapes }: Plan): boolean {
  return supply?.kind === 'fixed' || shapes.some(({ contents, repeats }) => contents?.holdsFixed && !repeats);
}
