import { consoleMessages } from '../../../ui/console/text.ts';
import { messages } from '../../../ui/i18n.ts';
import type added from '../locales/en/console.json';
import type english from '../locales/en/servers.json';

export const t = messages<typeof english>('servers');

export type ConsoleMessages = typeof added;

export const shared = consoleMessages<ConsoleMessages>();
