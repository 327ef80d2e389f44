import type { JSX } from 'preact';
import type { Obstacle } from './link-watch.ts';
import { t } from './words.ts';

export type PageState = Obstacle | 'missing' | 'host_offline' | 'no_network';

export function offlineState(): PageState {
  return navigator.onLine ? 'host_offline' : 'no_network';
}

/** The whole page, when there is no link to show. */
export function StateScreen({ state }: { state: PageState }): JSX.Element {
  return (
    <div class="card guest-screen" role="status">
      <h1>{t(`state.${state}`)}</h1>
      <p>{t(`state.${state}.help`)}</p>
    </div>
  );
}

export function StateNotice({ state }: { state: PageState }): JSX.Element {
  return (
    <div class="notice warn" role="status">
      <strong>{t(`state.${state}`)}</strong>
      <p>{t(`state.${state}.help`)}</p>
    </div>
  );
}
