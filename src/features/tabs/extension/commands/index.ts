import type { Handlers } from '../../../../platform/contract/peer.ts';
import type { Commands } from '../../contract/commands.ts';
import { Gate } from '../gate.ts';
import type { Loans } from '../loans.ts';
import type { Indicator, Policy } from '../policy/types.ts';
import { Popups } from '../popups.ts';
import { fieldCommands } from './fields.ts';
import { keyboardCommands } from './keyboard.ts';
import { pointerCommands } from './pointer.ts';
import { readCommands } from './read.ts';
import { Recorder } from './recorder.ts';
import { screenshotCommands } from './screenshot.ts';
import { scriptCommands } from './script.ts';
import { tabCommands } from './tabs.ts';

/** A handler for each command that the service may send. */
export function createCommands(policy: Policy, indicator: Indicator, loans: Loans): Handlers<Commands> {
  const gate = new Gate(policy, indicator, loans, new Popups(loans));
  const recorder = new Recorder(gate);
  return {
    ...tabCommands(gate, recorder),
    ...readCommands(gate),
    ...pointerCommands(gate, recorder),
    ...keyboardCommands(gate, recorder),
    ...fieldCommands(gate, recorder),
    ...scriptCommands(gate),
    ...screenshotCommands(gate),
    ...recorder.commands(),
    offer: ({ agent }, signal) => policy.offer(agent, signal),
  };
}
