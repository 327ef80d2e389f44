import { z } from 'zod';
import { seenField } from '../../platform/doors/seen.ts';
import { bellSwitches } from './contract/bell.ts';
import { webhookSchema } from './webhook.ts';

const switches = z.array(z.enum(bellSwitches)).default([]);

export const changeSchema = z.strictObject({
  ...seenField,
  mute: switches,
  unmute: switches,
  webhook: webhookSchema.nullable().optional(),
});
