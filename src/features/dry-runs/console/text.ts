import { messages } from '../../../ui/i18n.ts';
import type english from '../locales/en/dry-runs.json';

export const t = messages<typeof english>('dry-runs');
