import type { Commands } from '../../protocol/tabs-commands.ts';
import type { Handlers } from '../../protocol/tabs-wire.ts';
import type { Indicator, Policy } from '../rules.ts';

export function createCommands(policy: Policy, _indicator: Indicator): Handlers<Commands> {
  return { list: () => [], offer: ({ agent }, signal) => policy.offer(agent, signal) };
}
