import { useEffect, useRef } from 'preact/hooks';
import { approvalRoutes } from '../../../platform/approvals/contract/routes.ts';
import { useLive } from '../../../ui/console/live.ts';
import { alsoWaiting, titleCount } from '../../../ui/console/tab-title.ts';
import { bell } from '../contract/routes.ts';

/** The console's part of the bell: a count in the tab's title, and a sound. Renders nothing. */
export function Bell(): null {
  const status = useLive(bell.status).data;
  const requests = useLive(approvalRoutes.list).data;
  const waiting = Object.values(alsoWaiting.value).reduce((sum, each) => sum + each, requests?.length ?? 0);
  const count = status && !status.muted.includes('title') ? waiting : 0;
  useEffect(() => {
    titleCount.value = count;
  }, [count]);

  const heard = useRef(Number.POSITIVE_INFINITY);
  useEffect(() => {
    if (!status) return;
    if (status.rings > heard.current && !status.muted.includes('sound')) chime();
    heard.current = status.rings;
  }, [status]);
  return null;
}

/** Browsers keep it silent until the owner has once clicked or typed in the page. */
function chime(): void {
  const audio = new AudioContext();
  const volume = new GainNode(audio, { gain: 0.15 });
  volume.gain.exponentialRampToValueAtTime(0.001, 0.7);
  const tone = new OscillatorNode(audio, { frequency: 660 });
  tone.frequency.setValueAtTime(880, 0.12);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  setTimeout(() => audio.close(), 1000);
}
