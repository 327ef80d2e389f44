import { type Signal, useSignal } from '@preact/signals';
import { createContext } from 'preact';
import { useContext, useLayoutEffect } from 'preact/hooks';

export type Progress = 'loading' | 'failed' | 'ready';

/** Holds one entry for each part below it that is not ready. */
export const Unready = createContext<Signal<{ progress: Progress }[]> | undefined>(undefined);

/** Tells the nearest `Unready` above how far this part is. `Lazy` and `useLive` do so by themselves. */
export function useReport(progress: Progress): void {
  const unready = useContext(Unready);
  useLayoutEffect(() => {
    if (!unready || progress === 'ready') return undefined;
    const report = { progress };
    unready.value = [...unready.peek(), report];
    return () => {
      unready.value = unready.peek().filter((each) => each !== report);
    };
  }, [progress]);
}

/** How far some parts are as a whole. Put them below an `Unready.Provider` that has `unready` as its value. */
export function useProgress(): { progress: Progress; unready: Signal<{ progress: Progress }[]> } {
  const unready = useSignal<{ progress: Progress }[]>([]);
  // The parts report only after their first render, and until then nothing is known.
  const haveReported = useSignal(false);
  useLayoutEffect(() => {
    haveReported.value = true;
  }, []);
  const isLoading = !haveReported.value || unready.value.some(({ progress }) => progress === 'loading');
  return { progress: isLoading ? 'loading' : unready.value.length > 0 ? 'failed' : 'ready', unready };
}
