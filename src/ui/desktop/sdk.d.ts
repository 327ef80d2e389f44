/** The part of Hermes Desktop's SDK that we use. Importing a name that the app lacks fails the whole plugin. */
declare module '@hermes/plugin-sdk' {
  import type { ComponentProps, FunctionComponent, ReactNode } from 'react';

  export interface Atom<T> {
    get(): T;
  }

  export interface Contribution {
    id: string;
    area: string;
    title?: string;
    order?: number;
    render?(): ReactNode;
    data?: object;
  }

  export interface PluginContext {
    register(contribution: Contribution): () => void;
    rest(path: string, options?: { method?: string; body?: unknown; timeoutMs?: number }): Promise<unknown>;
    i18n: { register(bundles: Record<string, Record<string, string>>): void; t(key: string): string };
    /** Later versions only. */
    registerSettingsPage?(page: { id: string; title: string; icon?: string; render(): ReactNode }): () => void;
  }

  export const COMPOSER_AREAS: { actions: string };
  export const PALETTE_AREA: string;
  export const PANES_AREA: string;
  export const ROUTES_AREA: string;
  export const host: {
    navigate(path: string): void;
    notify(toast: { kind: 'info' | 'success' | 'warning' | 'error'; message: string }): void;
    request(method: string, params: object): Promise<unknown>;
    state: { activeSessionId: Atom<string | null>; profile: Atom<string> };
  };
  export const Button: FunctionComponent<ComponentProps<'button'> & { variant?: string; size?: string }>;
  export function useValue<T>(atom: Atom<T>): T;
  export function useI18n(): { locale: string };
}
