import type { input, output, ZodType } from 'zod';
import type { Json } from './json.ts';

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** A type with no value behind it. */
export interface Typed<T> {
  readonly type?: T;
}

/** Names a route's reply. Replies are the service's own, so they are not checked at run time. */
export function typed<T>(): Typed<T> {
  return {};
}

/** All that is said of a route beside its method and path. Pages and commands are built with only `topics`. */
export interface RouteTerms {
  /** Without it, each `:name` of the path is any text. */
  params?: ZodType;
  query?: ZodType;
  /** A request with no body is checked as `{}`. */
  body?: ZodType;
  /** In bytes, where it is not `limits.bodyBytes`. */
  bodyLimit?: number;
  reply: Typed<unknown>;
  /** The console fetches the reply again when one of these changes. `*` stands for every topic. */
  topics?: readonly string[];
  /**
   * Whether the owner's request lends more, and so needs their passkey. With `depends`, the handler judges each
   * request. Anything but a `GET` loosens unless it says otherwise.
   */
  loosens?: boolean | 'depends';
  /** For a route that can loosen: the key, in `approvals.json`, of the heading that the signing page shows. */
  sentence?: string;
  /** The entries that can hold a credential, each with what the signing page shows in its place. */
  secrets?: Readonly<Record<string, (value: Json) => Json>>;
}

/** The path is the part after the door's own prefix, such as `/api` or `/agent`. */
export interface Route extends RouteTerms {
  method: Method;
  path: string;
}

/** Declares a route, from which its handler's types, its callers' types and live reloading all follow. */
export function route<const M extends Method, const Path extends string, const Terms extends RouteTerms>(
  method: M,
  path: Path,
  terms: Terms,
): Terms & { method: M; path: Path } {
  return { ...terms, method, path };
}

type NamesIn<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | NamesIn<Tail>
    : Rest
  : never;

type PathParams<R extends Route> = Record<NamesIn<R['path']>, string>;
type Part<R, Name extends string> = R extends Record<Name, infer Schema extends ZodType> ? Schema : never;
type Or<T, Fallback> = [T] extends [never] ? Fallback : T;

/** An argument that may be left out where an empty one would do. */
type Argument<Name extends string, T> = [T] extends [never]
  ? Partial<Record<Name, never>>
  : Record<never, never> extends T
    ? Partial<Record<Name, T>>
    : Record<Name, T>;

export type ReplyOf<R extends Route> = R['reply'] extends Typed<infer T> ? T : never;

/** What a caller gives. */
export type RequestOf<R extends Route> = Argument<'params', Or<input<Part<R, 'params'>>, PathParams<R>>> &
  Argument<'query', input<Part<R, 'query'>>> &
  Argument<'body', input<Part<R, 'body'>>>;

/** What a handler gets, once it is checked. */
export interface InputOf<R extends Route> {
  params: Or<output<Part<R, 'params'>>, PathParams<R>>;
  query: output<Part<R, 'query'>>;
  body: output<Part<R, 'body'>>;
}

/** The arguments that follow a route in a call: none, if it needs nothing. */
export type Given<R extends Route, More = unknown> =
  Record<never, never> extends RequestOf<R> ? [request?: RequestOf<R> & More] : [request: RequestOf<R> & More];

/** The route's path with its parameters filled in, and its query. Entries that are undefined are left out. */
export function addressOf({ path }: Route, { params, query }: { params?: unknown; query?: unknown } = {}): string {
  const filled = path.replace(/:(\w+)/g, (_, name) =>
    encodeURIComponent((params as Record<string, string>)[name] ?? ''),
  );
  const entries = Object.entries(query ?? {}).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? `${filled}?${new URLSearchParams(entries)}` : filled;
}
