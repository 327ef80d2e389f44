/** The folders beside this file. Their guards see an agent's call in this order. */
export const featureNames = [
  'servers',
  'reach',
  'links',
  'images',
  'bell',
  'gate',
  'dry-runs',
  'hermes',
  'secrets',
  'tabs',
  'pass-through',
];

/** The modules that `import.meta.glob` found in the features' folders, in the order of the list. */
export function inListOrder<T>(found: Record<string, T>): T[] {
  const entries = Object.entries(found);
  return featureNames.flatMap((name) =>
    entries.flatMap(([file, module]) => (file.includes(`/features/${name}/`) ? [module] : [])),
  );
}
