import { messages } from '../i18n.ts';
import type english from '../locales/en/console.json';

export type TextKey = keyof typeof english;

export const t = messages<typeof english>('console');
