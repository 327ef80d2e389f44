import catalogs from 'virtual:catalogs/all';
import { type PluginContext, useI18n } from '@hermes/plugin-sdk';
import type { FunctionComponent } from 'react';
import { Refusal, type RefusalBody } from '../../platform/contract/errors.ts';
import { type Language, languages } from '../languages.ts';

/** What a feature adds to Hermes Desktop. */
export interface DesktopPart {
  register?(ctx: PluginContext): void;
  /** Shown in Sharelet's pane, below the loans. */
  Section?: FunctionComponent;
}

type Translate<Area> = (key: keyof Area & string, values?: Record<string, string | number>) => string;

const appTags: Partial<Record<Language, string>> = { 'zh-Hans': 'zh', 'zh-Hant': 'zh-hant' };
let context: PluginContext;

export function connect(ctx: PluginContext): void {
  context = ctx;
  // The app tells its language outside React only by translating, so each bundle holds just its own name.
  const tags = Object.keys(languages) as Language[];
  ctx.i18n.register(Object.fromEntries(tags.map((tag) => [appTags[tag] ?? tag, { language: tag }])));
}

export function language(): Language {
  const tag = context.i18n.t('language');
  return Object.hasOwn(languages, tag) ? (tag as Language) : 'en';
}

/** Call it at the top of each contribution's component, which then follows the app's language. */
export function useLanguage(): Language {
  useI18n();
  return language();
}

/** The messages of one `desktop*.json` under `locales/`. */
export function messages<Area>(area: string): Translate<Area> {
  return (key, values = {}) => catalogs[language()][area]?.[key]?.(values) ?? key;
}

/** Calls a route of the agent door for the chosen profile, wherever its backend runs. Throws a `Refusal`. */
export const ask: typeof askPlugin = (path, options) => askPlugin(`/agent${path}`, options);

/** The same for a route of the plugin's own. */
export async function askPlugin<T>(path: string, options?: Parameters<PluginContext['rest']>[1]): Promise<T> {
  const answer = await context.rest<T | RefusalBody>(path, { timeoutMs: 45_000, ...options });
  if (answer && typeof answer === 'object' && 'error' in answer) throw Refusal.fromBody(answer);
  return answer;
}
