import { z } from 'zod';
import type { Core } from '../../platform/core.ts';
import type { Feature } from '../../platform/feature.ts';
import { loosensIf, loosensNothing } from '../../platform/doors/loosening.ts';
import { seenField } from '../../platform/doors/seen.ts';
import { type BellSettings, type BellStatus, bellChannels, noticeKinds } from './contract/bell.ts';
import { refuseIfMoved } from '../../platform/contract/edits.ts';
import { messageOf } from '../../platform/contract/errors.ts';
import { revealed } from '../../platform/contract/unseen.ts';
import { notifyDesktop } from './notification.ts';
import { foldBursts, type Ring } from './folding.ts';
import { callWebhook, webhookSchema } from './webhook.ts';

const TEXT_LENGTH = 1000;
const switches = z.array(z.enum([...noticeKinds, ...bellChannels])).default([]);
const changeSchema = z.strictObject({
  ...seenField,
  mute: switches,
  unmute: switches,
  webhook: webhookSchema.nullable().optional(),
});

export interface Bell extends Feature {
  status(): BellStatus;
}

/** Passes notices on to the owner. A channel that fails is noted, and disturbs nothing else. */
export function createBell(core: Core, addressOf?: (approvalId: string) => string | undefined): Bell {
  const settings = core.setting<BellSettings>('bell', { muted: [], webhook: null });
  const failures: BellStatus['failures'] = {};
  let rings = 0;
  let isStopped = false;
  const status = (): BellStatus => ({ ...settings.get(), rings, failures });

  async function attempt(channel: keyof typeof failures, send: () => Promise<void>): Promise<void> {
    if (settings.get().muted.includes(channel)) return;
    failures[channel] = await send().then(() => undefined, messageOf);
    core.changes.emit('bell');
  }

  async function ring({ text, approvalId }: Ring): Promise<void> {
    const { muted, webhook } = settings.get();
    const shown = revealed(text).slice(0, TEXT_LENGTH);
    rings += 1;
    core.changes.emit('bell');
    await Promise.all([
      attempt('desktop', () => notifyDesktop(shown, !muted.includes('sound'))),
      webhook && attempt('webhook', async () => callWebhook(webhook, shown, approvalId && addressOf?.(approvalId))),
    ]);
  }

  const gather = foldBursts((folded) => isStopped || void ring(folded));
  core.notices.on('notice', (notice) => isStopped || settings.get().muted.includes(notice.kind) || gather(notice));

  return {
    status,
    ownerRoutes(app) {
      app.get('/bell', status);
      const maySendElsewhere = loosensIf(({ body }) => Boolean(changeSchema.parse(body).webhook));
      app.patch('/bell', maySendElsewhere, async ({ body }) => {
        const { muted, webhook: earlier } = settings.get();
        const { mute, unmute, webhook = earlier, seen } = changeSchema.parse(body);
        refuseIfMoved(seen, { webhook: earlier });
        await core.store.write(() => {
          settings.setInWrite({
            webhook,
            muted: [...new Set([...muted, ...mute])].filter((each) => !unmute.includes(each)),
          });
          if (webhook === earlier) return;
          // The rest of the address is what lets its holder read the topic.
          const subject = new URL(webhook ?? (earlier as string)).host;
          core.ledger.record({ event: webhook ? 'webhook.set' : 'webhook.removed', actor: 'owner', subject });
        });
        if (webhook !== earlier) failures.webhook = undefined;
        core.changes.emit('bell');
        return status();
      });
      app.post('/bell/test', loosensNothing, async () => {
        await ring({ text: 'This is how Sharelet will call you.' });
        return status();
      });
    },
    stop() {
      isStopped = true;
    },
  };
}
