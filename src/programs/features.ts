import { inListOrder } from '../features/list.ts';
import type { FeatureDefinition } from '../platform/definition.ts';

export const features: FeatureDefinition[] = inListOrder(
  import.meta.glob<FeatureDefinition>('../features/*/feature.ts', { eager: true, import: 'default' }),
);
