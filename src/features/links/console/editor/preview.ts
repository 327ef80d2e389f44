import { useCallback, useEffect, useState } from 'preact/hooks';
import { api, type Live } from '../../../../ui/console/live.ts';
import type { InputRules } from '../../contract/inputs.ts';
import type { LinkPreview } from '../../contract/links.ts';
import { linkRoutes } from '../../contract/routes.ts';

const TYPING_PAUSE_MILLISECONDS = 200;

export function fetchPreview(toolId: string, inputs?: InputRules, signal?: AbortSignal): Promise<LinkPreview> {
  return api(linkRoutes.preview, { body: { toolId, inputs }, signal });
}

/** Follows the rules as they are typed. The last answer stays until the next one arrives. */
export function usePreview(toolId: string, inputs?: InputRules): Live<LinkPreview> {
  const [answer, setAnswer] = useState<{ data?: LinkPreview; error?: unknown }>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const leaving = new AbortController();
    const ask = (): Promise<unknown> =>
      fetchPreview(toolId, inputs, leaving.signal).then(
        (data) => setAnswer({ data }),
        (error: unknown) => leaving.signal.aborted || setAnswer(({ data }) => ({ data, error })),
      );
    const timer = setTimeout(ask, answer.data ? TYPING_PAUSE_MILLISECONDS : 0);
    return () => {
      clearTimeout(timer);
      leaving.abort();
    };
  }, [toolId, JSON.stringify(inputs), attempt]);
  const reload = useCallback(() => setAttempt((last) => last + 1), []);
  return { ...answer, reload };
}
