import { featureNames } from '../../src/features/list.ts';

/** For a test that also uses another feature than its own, which a fork may have removed. */
export function hasFeatures(...names) {
  return names.every((name) => featureNames.includes(name));
}
