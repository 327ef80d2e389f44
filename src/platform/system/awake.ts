const BEAT_MILLISECONDS = 1000;
/** A longer gap between two beats means that the process was suspended, as when a laptop sleeps. */
const SUSPENDED_MILLISECONDS = 5000;

let lastBeat: number | undefined;
let asleep = 0;

/** Milliseconds on a clock that stands still while this process is suspended. */
export function awakeNow(): number {
  const now = performance.now();
  if (lastBeat === undefined) setInterval(awakeNow, BEAT_MILLISECONDS).unref();
  else if (now - lastBeat > SUSPENDED_MILLISECONDS) asleep += now - lastBeat - BEAT_MILLISECONDS;
  lastBeat = now;
  return now - asleep;
}

/** A time limit for other programs' work, which a suspension does not use up. Returns the way to cancel it. */
export function setAwakeTimeout(onTimeout: () => void, milliseconds: number): () => void {
  const deadline = awakeNow() + milliseconds;
  let timer = setTimeout(check, milliseconds).unref();
  function check(): void {
    const left = deadline - awakeNow();
    if (left >= 1) timer = setTimeout(check, left).unref();
    else onTimeout();
  }
  return () => clearTimeout(timer);
}

/** As `AbortSignal.timeout`, on the same clock. */
export function awakeTimeout(milliseconds: number): AbortSignal {
  const abort = new AbortController();
  setAwakeTimeout(
    () => abort.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError')),
    milliseconds,
  );
  return abort.signal;
}
