import type { ComponentType, JSX } from 'preact';
import { useEffect, useErrorBoundary, useState } from 'preact/hooks';
import { messageOf } from '../../platform/contract/errors.ts';
import { ErrorState } from './parts/states.tsx';

/** A component whose code is fetched when it is first shown. */
export type Load<Props = Record<never, never>> = () => Promise<ComponentType<Props>>;

export interface Page {
  /** The first part of the address: `#/<id>`. Its title is `nav.<id>` in `console.json`. */
  id: string;
  /** Its place in the navigation. The lowest is the home page. */
  order: number;
  load: Load;
}

/** The places on shared pages that features can fill, each with the props that it hands them. */
export interface Slots {
  /** On every page. For what renders nothing. */
  background: Record<never, never>;
  settings: Record<never, never>;
  agents: Record<never, never>;
}

/** What a feature, or a part of the platform, adds to the console: the default export of its `console/index.ts`. */
export interface PlugIn {
  pages?: Page[];
  slots?: { [Name in keyof Slots]?: { order: number; load: Load<Slots[Name]> } };
}

let plugIns: PlugIn[] = [];

/** Call it before the first render. */
export function plugIn(all: PlugIn[]): void {
  plugIns = all;
}

const byOrder = (a: { order: number }, b: { order: number }): number => a.order - b.order;

export function pages(): Page[] {
  return plugIns.flatMap((each) => each.pages ?? []).sort(byOrder);
}

export function Slot<Name extends keyof Slots>({ name, props }: { name: Name; props?: Slots[Name] }): JSX.Element {
  const fillers = plugIns.flatMap(({ slots }) => slots?.[name] ?? []).sort(byOrder);
  return (
    <>
      {fillers.map(({ order, load }) => (
        <Lazy key={order} load={load as Load} props={props} />
      ))}
    </>
  );
}

/** If the component does not load or crashes, the rest of the page stays. */
export function Lazy({
  load,
  props,
  meanwhile,
}: {
  load: Load;
  props?: object;
  meanwhile?: JSX.Element;
}): JSX.Element | undefined {
  const [{ Loaded, error }, setOutcome] = useState<{ Loaded?: ComponentType; error?: unknown }>({});
  useEffect(() => {
    load().then(
      (Loaded) => setOutcome({ Loaded }),
      (error: unknown) => setOutcome({ error }),
    );
  }, [load]);
  const [crash] = useErrorBoundary((thrown) => reportError(thrown));
  if (error || crash) return <ErrorState error={error ?? messageOf(crash)} retry={() => location.reload()} />;
  return Loaded ? <Loaded {...props} /> : meanwhile;
}
