// Runs from the page's first bytes, so that these two requests travel beside the main script and not after it.

import type { Language } from '../../../ui/languages.ts';
import { preferredLanguage } from '../../../ui/preferred-language.ts';
import type { guestRoutes } from '../contract/guest-routes.ts';
import { tokenIn } from './token.ts';
import { SILENCE_MS } from './waiting.ts';

declare const CATALOG_FILES: Record<Language, string>;

declare global {
  /** The first `GET /link`, already under way. */
  var firstReading: Promise<Response> | undefined;
}

const href = CATALOG_FILES[preferredLanguage()];
document.head.append(Object.assign(document.createElement('link'), { rel: 'modulepreload', href }));

const token = tokenIn(location.hash);
// Any other path is a relay's, which may have no right to see the token.
if (token && location.pathname === '/s') {
  globalThis.firstReading = fetch('/s/api/v1/link' satisfies `/s/api/v1${typeof guestRoutes.link.path}`, {
    headers: { authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(SILENCE_MS),
  }).catch(() => Response.error());
}
