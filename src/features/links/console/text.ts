import { consoleMessages } from '../../../ui/console/text.ts';
import type { ConsoleMessages as OfServers } from '../../servers/console/text.ts';
import type english from '../locales/en/console.json';

export const t = consoleMessages<typeof english & OfServers>();

export type TextKey = Parameters<typeof t>[0];
