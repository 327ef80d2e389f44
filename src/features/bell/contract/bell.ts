export const noticeKinds = ['request', 'held', 'used_up', 'unreachable', 'agent_done', 'agent_waiting'] as const;
export const bellChannels = ['desktop', 'sound', 'title', 'webhook'] as const;

export type BellSwitch = (typeof noticeKinds)[number] | (typeof bellChannels)[number];

/** Something that needs the owner, or has ended. */
export interface Notice {
  kind: (typeof noticeKinds)[number];
  /** An English sentence, with no secret and no guest's input: it may leave this computer. */
  text: string;
  approvalId?: string;
}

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
