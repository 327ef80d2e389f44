import { useEffect } from 'preact/hooks';
import { useLive } from '../../../ui/console/live.ts';
import { alsoWaiting } from '../../../ui/console/tab-title.ts';
import { heldTools } from '../contract/routes.ts';

/** Counts held tools among what waits for the owner. Renders nothing. */
export function HeldCount(): null {
  const servers = useLive(heldTools.list).data?.length ?? 0;
  useEffect(() => {
    alsoWaiting.value = { ...alsoWaiting.peek(), servers };
  }, [servers]);
  return null;
}
