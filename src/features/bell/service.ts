import { refuseIfMoved } from '../../platform/contract/edits.ts';
import { messageOf } from '../../platform/contract/errors.ts';
import type { Notice } from '../../platform/contract/notices.ts';
import { revealed } from '../../platform/contract/unseen.ts';
import { type Checked, serve } from '../../platform/doors/serve.ts';
import type { Feature } from '../../platform/feature.ts';
import type { Platform } from '../../platform/platform.ts';
import type { BellSettings, BellStatus } from './contract/bell.ts';
import { bell } from './contract/routes.ts';
import { foldBursts, type Ring } from './folding.ts';
import { statusTool } from './hermes.ts';
import { notifyDesktop } from './notification.ts';
import { callWebhook } from './webhook.ts';

const TEXT_LENGTH = 1000;

/** Passes notices on to the owner. A channel that fails is noted, and disturbs nothing else. */
export function createFeature(platform: Platform<'passkeys'>): Feature {
  const settings = platform.setting<BellSettings>('bell', { muted: [], webhook: null });
  const failures: BellStatus['failures'] = {};
  let rings = 0;
  let isStopped = false;
  const status = (): BellStatus => ({ ...settings.get(), rings, failures });

  async function attempt(channel: keyof typeof failures, send: () => Promise<void>): Promise<void> {
    if (settings.get().muted.includes(channel)) return;
    failures[channel] = await send().then(() => undefined, messageOf);
    platform.changes.emit('bell');
  }

  async function ring({ text, approvalId }: Ring): Promise<void> {
    const { muted, webhook } = settings.get();
    const shown = revealed(text).slice(0, TEXT_LENGTH);
    rings += 1;
    platform.changes.emit('bell');
    await Promise.all([
      attempt('desktop', () => notifyDesktop(shown, !muted.includes('sound'))),
      webhook &&
        attempt('webhook', async () =>
          callWebhook(webhook, shown, approvalId && platform.passkeys.phoneAddressOf(approvalId)),
        ),
    ]);
  }

  const gather = foldBursts((folded) => isStopped || void ring(folded));

  function onNotice(notice: Notice): void {
    if (!isStopped && !settings.get().muted.includes(notice.kind)) gather(notice);
  }

  async function change({ body }: Checked<typeof bell.change>): Promise<BellStatus> {
    const { muted, webhook: earlier } = settings.get();
    const { mute, unmute, webhook = earlier, seen } = body;
    refuseIfMoved(seen, { webhook: earlier });
    await platform.store.write(() => {
      settings.setInWrite({
        webhook,
        muted: [...new Set([...muted, ...mute])].filter((each) => !unmute.includes(each)),
      });
      if (webhook === earlier) return;
      // The rest of the address is what lets its holder read the topic.
      const subject = new URL(webhook ?? (earlier as string)).host;
      platform.ledger.record({ event: webhook ? 'webhook.set' : 'webhook.removed', actor: 'owner', subject });
    });
    if (webhook !== earlier) failures.webhook = undefined;
    platform.changes.emit('bell');
    return status();
  }

  return {
    onNotice,
    hermes: { tools: [statusTool(status)] },
    ownerRoutes(app) {
      serve(app, bell.status, status);
      serve(app, bell.change, change, { loosens: ({ body }) => Boolean(body.webhook) });
      serve(app, bell.test, () => ring({ text: 'This is how Sharelet will call you.' }).then(status));
    },
    agentRoutes(app) {
      serve(app, bell.hermesEvent, ({ body: { event, place } }) => {
        if (event === 'approval_asked')
          onNotice({ kind: 'agent_waiting', text: 'Hermes is waiting for your approval.' });
        else if (place.ancestors.length === 0) onNotice({ kind: 'agent_done', text: 'Hermes has finished its turn.' });
        return {};
      });
    },
    stop() {
      isStopped = true;
    },
  };
}
