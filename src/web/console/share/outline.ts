import type { InputAccess, InputOutline, InputRules } from '../../../protocol/inputs.ts';
import { type Pointer, pointerKeys } from '../../../protocol/json.ts';
import type { LinkPreview } from '../../../protocol/links.ts';
import { humanise } from '../../form/view/wording.ts';
import { t } from '../text.ts';

type KindAt = (pointer: Pointer) => InputAccess['kind'] | undefined;

/** These settle an input's whole value, so that nothing inside it is left to decide. */
const settling: (InputAccess['kind'] | undefined)[] = ['fixed', 'omitted', 'choices'];

export function inputName({ pointer, title }: InputOutline): string {
  if (pointer === '') return t('inputs.whole');
  if (pointer.endsWith('/*')) return t('inputs.item');
  return title === pointerKeys(pointer).at(-1) ? humanise(title) : title;
}

export function isInside(pointer: Pointer, parent: Pointer): boolean {
  return pointer.startsWith(`${parent}/`);
}

/** The inputs that the owner can still decide on. */
export function undecidedByParents(outline: InputOutline[], kindAt: KindAt): InputOutline[] {
  const settled = outline.filter(({ pointer }) => settling.includes(kindAt(pointer)));
  return outline.filter(({ pointer }) => !settled.some((parent) => isInside(pointer, parent.pointer)));
}

/** The optional sensitive inputs that a guest does not get, because the owner has not chosen for them. */
export function leftOutInputs({ outline, problems }: LinkPreview, rules: InputRules): InputOutline[] {
  const kindAt: KindAt = (pointer) => rules[pointer]?.access?.kind;
  return undecidedByParents(outline, kindAt).filter(
    ({ pointer, sensitivity }) =>
      sensitivity &&
      sensitivity !== 'extra' &&
      !kindAt(pointer) &&
      !problems.some((problem) => problem.pointer === pointer),
  );
}
