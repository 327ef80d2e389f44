// Hermes Desktop's plugin SDK, as far as we use it, and an app that shows every contribution. See ../desktop.ts.
import { createElement, Fragment, useSyncExternalStore } from 'react';
import { createRoot } from 'react-dom/client';

function atom(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

const [locale, route, toasts, contributions] = [atom(globalThis.startLocale), atom('/'), atom([]), atom([])];
export const [PALETTE_AREA, PANES_AREA, ROUTES_AREA] = ['palette', 'panes', 'routes'];
export const COMPOSER_AREAS = { actions: 'composer.actions' };
const requests = [];
export const host = {
  navigate: route.set,
  notify: (toast) => toasts.set([...toasts.get(), toast]),
  request: async (...request) => requests.push(request),
  state: { profile: atom('default'), activeSessionId: atom('chat') },
};
export const useValue = ({ subscribe, get }) => useSyncExternalStore(subscribe, get);
export const useI18n = () => ({ locale: useValue(locale) });
export const Button = ({ variant, size, ...rest }) => createElement('button', { type: 'button', ...rest });
export const Input = (props) => createElement('input', props);
export const Textarea = (props) => createElement('textarea', props);

function App() {
  const [all, path, shownToasts] = [useValue(contributions), useValue(route), useValue(toasts)];
  const area = (name, isShown = () => true) =>
    all
      .filter((each) => each.area === name && isShown(each))
      .map(({ id, render, data }) =>
        render ? createElement(render, { key: id }) : createElement(Button, { key: id, onClick: data.run }, data.label),
      );
  return createElement(
    Fragment,
    null,
    createElement('nav', { 'aria-label': 'Palette' }, area(PALETTE_AREA)),
    createElement(
      'main',
      null,
      createElement('h1', null, 'Hermes'),
      area(ROUTES_AREA, ({ data }) => data.path === path),
      area(COMPOSER_AREAS.actions),
      createElement('div', { role: 'log' }, shownToasts.map(({ message }) => message).join('\n')),
    ),
    createElement('aside', null, area(PANES_AREA)),
  );
}

export function startApp(plugin) {
  let bundles = {};
  plugin.register({
    register: (contribution) => contributions.set([...contributions.get(), contribution]),
    rest: (path, options = {}) => globalThis.backend(path, options, host.state.profile.get()),
    i18n: {
      register: (given) => {
        bundles = given;
      },
      t: (key) => bundles[locale.get()]?.[key] ?? bundles.en?.[key] ?? key,
    },
  });
  Object.assign(globalThis, { requests, chooseLocale: locale.set, chooseProfile: host.state.profile.set });
  createRoot(document.getElementById('app')).render(createElement(App));
}
