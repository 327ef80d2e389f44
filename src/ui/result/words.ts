import type result from '../locales/en/result.json';
import { messages } from '../i18n.ts';

export const t = messages<typeof result>('result');
