import catalogs from 'virtual:catalogs/all';
import { type PluginContext, useI18n } from '@hermes/plugin-sdk';
import type { FunctionComponent } from 'react';
import { Refusal, type RefusalBody } from '../../platform/contract/errors.ts';
import { addressOf, type Given, type ReplyOf, type Route } from '../../platform/contract/route.ts';
import { type Language, languages } from '../languages.ts';

/** What a feature adds to Hermes Desktop: the default export of its `desktop/index.tsx`. */
export interface DesktopPart {
  /** `parts` has every feature's part, for the one that shows their sections. */
  register?(ctx: PluginContext, parts: DesktopPart[]): void;
  /** Shown in Sharelet's pane, below the loans. */
  Section?: FunctionComponent<SectionProps>;
}

export interface SectionProps {
  /** Opens a page of the console, such as `/secrets`, on the computer that runs Hermes. It reports its own failure. */
  openConsole(page?: string): void;
}

type Translate<Area> = (key: keyof Area & string, values?: Record<string, string | number>) => string;

const appTags: Partial<Record<Language, string>> = { 'zh-Hans': 'zh', 'zh-Hant': 'zh-hant' };
let context: PluginContext;

/** Call it before anything else in this file. */
export function connect(ctx: PluginContext): void {
  context = ctx;
  // The app tells its language outside React only by translating, so each bundle holds just its own name.
  const tags = Object.keys(languages) as Language[];
  ctx.i18n.register(Object.fromEntries(tags.map((tag) => [appTags[tag] ?? tag, { language: tag }])));
}

/** The app's language, or English if we have no messages in it. */
export function language(): Language {
  const tag = context.i18n.t('language');
  return Object.hasOwn(languages, tag) ? (tag as Language) : 'en';
}

/** Call it at the top of each contribution's component, which then follows the app's language. */
export function useLanguage(): Language {
  useI18n();
  return language();
}

/** The messages of one area: a `desktop*.json` under `locales/`, or one of a `build.ts`'s `desktopAreas`. */
export function messages<Area>(area: string): Translate<Area> {
  return (key, values = {}) => catalogs[language()][area]?.[key]?.(values) ?? key;
}

/** Calls a route of the agent's door for the chosen profile, wherever its backend runs. Throws a `Refusal`. */
export const ask = clientAt('/agent');

/** The same for a route that the Hermes plugin answers itself. */
export const askPlugin = clientAt('');

function clientAt(prefix: string): <R extends Route>(route: R, ...given: Given<R>) => Promise<ReplyOf<R>> {
  return async (route, ...[request]) => {
    const { method } = route;
    const body = method === 'GET' ? undefined : (request?.body ?? {});
    const answer = await context.rest(prefix + addressOf(route, request), { method, body, timeoutMs: 45_000 });
    // A refusal comes with status 200, since the app passes on no body with any other.
    if (answer && typeof answer === 'object' && 'error' in answer) throw Refusal.fromBody(answer as RefusalBody);
    return answer as never;
  };
}
