import type { Handlers } from '../../protocol/peer.ts';
import type { Commands } from '../../protocol/tabs-commands.ts';
import type { Indicator, Policy } from '../rules.ts';

export function createCommands(policy: Policy, _indicator: Indicator): Handlers<Commands> {
  return { list: () => [], offer: ({ agent }, signal) => policy.offer(agent, signal) };
}
