import { messages } from '../i18n.ts';
import type result from '../locales/en/result.json';

export const t = messages<typeof result>('result');
