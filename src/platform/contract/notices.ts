export const noticeKinds = ['request', 'held', 'used_up', 'unreachable', 'agent_done', 'agent_waiting'] as const;

/** Something that needs the owner, or has ended. */
export interface Notice {
  kind: (typeof noticeKinds)[number];
  /** An English sentence, with no secret and no guest's input: it may leave this computer. */
  text: string;
  approvalId?: string;
}
