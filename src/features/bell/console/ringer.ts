import { useEffect, useRef } from 'preact/hooks';
import type { Approval } from '../../../platform/approvals/contract/approvals.ts';
import { useLive } from '../../../ui/console/live.ts';
import { titleCount } from '../../../ui/console/tab-title.ts';
import type { HeldTool } from '../../servers/contract/tools.ts';
import type { BellStatus } from '../contract/bell.ts';

/** The console's part of the bell: a count in the tab's title, and a sound. Renders nothing. */
export function Bell(): null {
  const bell = useLive<BellStatus>('bell', '/bell').data;
  const requests = useLive<Approval[]>('approvals', '/approvals').data;
  const held = useLive<HeldTool[]>('tools', '/held-tools').data;
  const count = bell && !bell.muted.includes('title') ? (requests?.length ?? 0) + (held?.length ?? 0) : 0;
  useEffect(() => {
    titleCount.value = count;
  }, [count]);

  const heard = useRef(Number.POSITIVE_INFINITY);
  useEffect(() => {
    if (!bell) return;
    if (bell.rings > heard.current && !bell.muted.includes('sound')) chime();
    heard.current = bell.rings;
  }, [bell]);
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
