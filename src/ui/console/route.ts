import { signal } from '@preact/signals';

/** `#/links/abc?x=1` is the page `links`, with the path `['abc']` and a query. */
export interface Route {
  page: string;
  path: string[];
  query: URLSearchParams;
}

export const route = signal<Route>({ page: '', path: [], query: new URLSearchParams() });

export function readRoute(): void {
  const [place = '', query] = location.hash.replace(/^#\/?/, '').split('?');
  const [page = '', ...path] = place.split('/').map(decoded);
  route.value = { page, path, query: new URLSearchParams(query) };
}

export function hrefOf(page: string, ...path: string[]): string {
  return `#/${[page, ...path].map(encodeURIComponent).join('/')}`;
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
