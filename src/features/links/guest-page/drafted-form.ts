import { effect, untracked } from '@preact/signals';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { Json, JsonSchema } from '../../../platform/contract/json.ts';
import { createForm, type Form, type Uploader } from '../../../ui/form/index.ts';

const SAVE_DELAY_MS = 300;

interface Options {
  draft(): Json | undefined;
  save(draft: Json): void;
  upload?: Uploader;
}

/** A form whose typing outlasts a reload, and a change of its schema. */
export function useDraftedForm(schema: JsonSchema, { draft, save, upload }: Options): Form {
  const earlier = useRef<Form>(null);
  const form = useMemo(
    () => untracked(() => createForm(schema, { draft: earlier.current?.draft() ?? draft(), upload })),
    [schema],
  );
  earlier.current = form;

  useLayoutEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let touched = false;
    function flush(): void {
      if (timer === undefined) return;
      clearTimeout(timer);
      timer = undefined;
      save(form.draft());
    }
    const stop = effect(() => {
      form.draft();
      // Storage is slow, so it is kept away from each keystroke.
      if (touched) timer ??= setTimeout(flush, SAVE_DELAY_MS);
      touched = true;
    });
    const gone = new AbortController();
    addEventListener('pagehide', flush, { signal: gone.signal });
    document.addEventListener('visibilitychange', flush, { signal: gone.signal });
    return () => {
      stop();
      gone.abort();
      clearTimeout(timer);
    };
  }, [form]);
  return form;
}
