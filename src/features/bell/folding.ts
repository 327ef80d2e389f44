import type { Notice } from '../../platform/contract/notices.ts';

const GATHER_MILLISECONDS = 300;
const REST_MILLISECONDS = 10_000;
const LINES_SHOWN = 3;

export interface Ring {
  text: string;
  /** Of the one request that the ring is about. */
  approvalId?: string;
}

/** Gathers notices, so that a burst rings once and rings keep their distance. */
export function foldBursts(ring: (folded: Ring) => void): (notice: Notice) => void {
  let shown: Notice[] = [];
  let more = 0;
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    timer = shown.length > 0 ? setTimeout(flush, REST_MILLISECONDS).unref() : undefined;
    if (!timer) return;
    const lines = [...shown.map(({ text }) => text), ...(more > 0 ? [`and ${more} more`] : [])];
    ring({ text: lines.join('\n'), approvalId: lines.length === 1 ? shown[0]?.approvalId : undefined });
    [shown, more] = [[], 0];
  }

  return (notice) => {
    if (shown.length < LINES_SHOWN && !shown.some(({ text }) => text === notice.text)) shown.push(notice);
    else more += 1;
    timer ??= setTimeout(flush, GATHER_MILLISECONDS).unref();
  };
}
