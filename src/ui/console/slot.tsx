import type { ComponentChildren, ComponentType, JSX } from 'preact';
import { useEffect, useErrorBoundary, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../platform/contract/errors.ts';
import { ErrorState, Loading } from './parts/states.tsx';
import { byOrder, type Filler, gather, type Load, type Slots } from './plug-ins.tsx';
import { Unready, useProgress, useReport } from './progress.ts';

/** One slow answer must not keep a whole page out of sight. */
const LONGEST_HIDDEN_MILLISECONDS = 2000;

type SlotProps<Name extends keyof Slots> = { name: Name } & Slots[Name];

/** Shows what the plug-ins put in this place. Its other props go to each of them. */
export function Slot<Name extends keyof Slots>(props: SlotProps<Name>): JSX.Element {
  const fillers = gather(({ slots }) => slots?.[props.name] as Filler<Slots[Name]> | undefined)
    .filter(({ when }) => when?.(props) ?? true)
    .sort(byOrder);
  return (
    <>
      {fillers.map(({ order, load }) => (
        <Lazy key={order} load={load} props={props} />
      ))}
    </>
  );
}

interface LazyProps<Props> {
  load: Load<Props>;
  props: Props;
  meanwhile?: JSX.Element;
}

/** If the component does not load or crashes, the rest of the page stays. */
export function Lazy<Props extends object>({ load, props, meanwhile }: LazyProps<Props>): JSX.Element | undefined {
  const [{ Loaded, error }, setOutcome] = useState<{ Loaded?: ComponentType<Props>; error?: unknown }>({});
  useEffect(() => {
    load().then(
      (Loaded) => setOutcome({ Loaded }),
      (error: unknown) => setOutcome({ error }),
    );
  }, [load]);
  const [crash] = useErrorBoundary((thrown) => reportError(thrown));
  useReport(error || crash ? 'failed' : Loaded ? 'ready' : 'loading');
  if (error || crash) return <ErrorState error={error ?? messageOf(crash)} retry={() => location.reload()} />;
  return Loaded ? <Loaded {...props} /> : meanwhile;
}

/** Keeps its children out of sight until all have loaded, so that none moves under the pointer. */
export function AllAtOnce({ children }: { children: ComponentChildren }): JSX.Element {
  const { progress, unready } = useProgress();
  const [isLate, setLate] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setLate, LONGEST_HIDDEN_MILLISECONDS, true);
    return () => clearTimeout(timer);
  }, []);
  const isShown = useRef(false);
  isShown.current ||= isLate || progress !== 'loading';
  return (
    <>
      {!isShown.current && <Loading />}
      <div style={{ display: isShown.current ? 'contents' : 'none' }}>
        <Unready.Provider value={unready}>{children}</Unready.Provider>
      </div>
    </>
  );
}
