import type english from '../locales/en/console.json';
import { messages } from '../i18n.ts';

export type TextKey = keyof typeof english;

export const t = messages<typeof english>('console');
