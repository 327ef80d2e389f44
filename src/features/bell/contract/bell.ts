import { noticeKinds } from '../../../platform/contract/notices.ts';

export const bellChannels = ['desktop', 'sound', 'title', 'webhook'] as const;

export const bellSwitches = [...bellChannels, ...noticeKinds] as const;

export type BellSwitch = (typeof bellSwitches)[number];

export interface BellSettings {
  muted: BellSwitch[];
  /** Gets each ring as a plain-text POST, as ntfy takes it. */
  webhook: string | null;
}

export interface BellStatus extends BellSettings {
  /** Since the service started. The console sounds when this rises. */
  rings: number;
  /** Why a channel's last attempt failed. */
  failures: Partial<Record<'desktop' | 'webhook', string>>;
}
