import { type Pointer, pointerKeys } from '../../../../platform/contract/json.ts';
import { humanise } from '../../../../ui/form/view/wording.ts';
import type { InputAccess, InputOutline, InputRules } from '../../contract/inputs.ts';
import type { LinkPreview } from '../../contract/links.ts';
import { t } from '../text.ts';

type KindAt = (pointer: Pointer) => InputAccess['kind'] | undefined;

/** These settle an input's whole value, so that nothing inside it is left to decide. */
const settling: (InputAccess['kind'] | undefined)[] = ['fixed', 'omitted', 'choices'];

export function inputName({ pointer, title }: InputOutline): string {
  if (pointer === '') return t('inputs.whole');
  return pointerKeys(pointer).includes(title) ? humanise(title) : title;
}

export function isInside(pointer: Pointer, parent: Pointer): boolean {
  return pointer.startsWith(`${parent}/`);
}

/** The inputs that the owner can still decide on. */
export function undecidedByParents(outline: InputOutline[], kindAt: KindAt): InputOutline[] {
  const settled = outline.filter(({ pointer }) => settling.includes(kindAt(pointer)));
  const governed = new Set(
    outline.filter(({ pointer, usualAccess }) => kindAt(pointer) ?? usualAccess).map(({ pointer }) => pointer),
  );
  return outline.filter(
    ({ pointer }) =>
      !settled.some((parent) => isInside(pointer, parent.pointer)) &&
      (kindAt(pointer) || !listCovers(pointer, governed)),
  );
}

/** The access to a list holds for its items, unless they have their own. */
function listCovers(pointer: Pointer, governed: Set<Pointer>): boolean {
  const list = pointer.slice(0, -'/*'.length);
  return pointer.endsWith('/*') && (governed.has(list) || listCovers(list, governed));
}

/** Whether guests do without it until the owner chooses. Of an object with extra properties, they lack only those. */
export function isWithheld({ sensitivity, usualAccess }: InputOutline): boolean {
  return sensitivity !== undefined && sensitivity !== 'extra' && !usualAccess;
}

/** The optional sensitive inputs that a guest does not get, because the owner has not chosen for them. */
export function leftOutInputs({ outline, problems }: LinkPreview, rules: InputRules): InputOutline[] {
  const kindAt: KindAt = (pointer) => rules[pointer]?.access?.kind;
  return undecidedByParents(outline, kindAt).filter(
    (input) =>
      isWithheld(input) && !kindAt(input.pointer) && !problems.some(({ pointer }) => pointer === input.pointer),
  );
}
