import { limits } from '../../../../platform/contract/limits.ts';
import { type Typed, typedNumber, typedText } from '../../../../ui/console/parts/typed.ts';
import { linkLimits } from '../../contract/limits.ts';
import type { LinkTerms } from '../../contract/links.ts';

export type PlainTerms = Omit<LinkTerms, 'inputs' | 'askEachRun'>;
export type TermsDraft = { [Name in keyof PlainTerms]: Typed<PlainTerms[Name]> };

export function draftTerms(start: PlainTerms, runsUsed = 0): TermsDraft {
  return {
    title: typedText(start.title, { maxLength: limits.titleLength }),
    description: typedText(start.description, { optional: true, maxLength: linkLimits.descriptionLength }),
    runsLimit: typedNumber(start.runsLimit, { min: Math.max(1, runsUsed), max: linkLimits.runs }),
    ratePerMinute: typedNumber(start.ratePerMinute, { min: 0, max: linkLimits.ratePerMinute }),
    parallel: typedNumber(start.parallel, { min: 1, max: linkLimits.parallel }),
  };
}

/** A term with a fault is absent. */
export function readTerms(draft: TermsDraft): Partial<PlainTerms> {
  const terms = Object.fromEntries(Object.entries(draft).map(([name, { reading }]) => [name, reading.value.value]));
  return { ...terms, description: draft.description.reading.value.value ?? '' };
}
