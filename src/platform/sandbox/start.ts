import type { Confined, Policy } from './policy.ts';

/** Throws if it cannot confine: nothing ever starts with less than its policy. */
export async function startConfined(policy: Policy, command: string[]): Promise<Confined> {
  const { start } = await (process.platform === 'darwin' ? import('./seatbelt.ts') : import('./bubblewrap.ts'));
  return start(policy, command);
}
