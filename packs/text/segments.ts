const windowLength = 512;
/** Where a Thai or Khmer word ends depends on the next few words. */
const lookAhead = 64;

/** Counts characters or words a window at a time: on Node 20 each step of a segmenter copies its whole input. */
export function countSegments(segmenter: Intl.Segmenter, text: string): number {
  let count = 0;
  let length = windowLength;
  for (let start = 0; start < text.length; ) {
    const isLast = start + length >= text.length;
    let taken = 0;
    for (const { segment, isWordLike } of segmenter.segment(text.slice(start, start + length))) {
      if (!isLast && taken + segment.length > length - lookAhead) break;
      taken += segment.length;
      if (isWordLike !== false) count++;
      if (length > windowLength) break;
    }
    start += taken;
    // A window widens only to hold one very long segment.
    length = taken === 0 ? length * 2 : windowLength;
  }
  return count;
}
