import type { ZodType } from 'zod';
import type { Route, Typed } from '../../contract/route.ts';

type Listing = Route & { reply: Typed<string[]> };
type Changing = Listing & { path: `/${string}/${'add' | 'remove'}`; body: ZodType<{ name: string }, { name: string }> };

/** The routes of a saved list of names. Each answers with the whole list. */
export interface NameListRoutes {
  list: Listing & { method: 'GET' };
  add: Changing;
  remove: Changing;
}
