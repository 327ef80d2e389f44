import { findAll, frameElements, frameIds } from './dom.ts';
import { passwordFields } from './passwords.ts';

let undo: (() => void)[] = [];

/** Keeps revealed passwords, and every frame but those named, out of a screenshot. */
export function conceal(shownFrames: string[]): void {
  for (const frame of new Set([...findAll('iframe,frame'), ...frameElements.values()])) {
    if (!shownFrames.includes(frameIds.get(frame) ?? '')) override(frame as HTMLElement, 'opacity', '0');
  }
  for (const field of passwordFields()) if (field.type !== 'password') override(field, '-webkit-text-security', 'disc');
}

/** The ids of the child frames that lie in this frame's viewport. */
export function framesInView(): string[] {
  return [...frameElements].flatMap(([id, element]) => {
    const { top, right, bottom, left, width, height } = element.getBoundingClientRect();
    const isInside = width > 1 && height > 1 && bottom > 0 && right > 0 && top < innerHeight && left < innerWidth;
    return isInside && element.checkVisibility({ visibilityProperty: true }) ? id : [];
  });
}

/** Undoes `conceal`. */
export function reveal(): void {
  for (const step of undo.reverse()) step();
  undo = [];
}

function override({ style }: HTMLElement, property: string, value: string): void {
  for (const [name, forced] of Object.entries({ [property]: value, transition: 'none' })) {
    const before = [style.getPropertyValue(name), style.getPropertyPriority(name)] as const;
    undo.push(() => style.setProperty(name, ...before));
    style.setProperty(name, forced, 'important');
  }
}
