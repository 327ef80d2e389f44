import { matchesWildcard } from '../../platform/system/wildcards.ts';

/** Whether a name fits a pattern in which `*` stands for any text. Case is ignored, so that a slip still guards. */
export function matches(pattern: string, name: string): boolean {
  return matchesWildcard(pattern.toLowerCase(), name.toLowerCase());
}
