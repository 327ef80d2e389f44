import type english from '../locales/en/servers.json';
import { messages } from '../../../ui/i18n.ts';

export const t = messages<typeof english>('servers');
