import pLimit from 'p-limit';
import { environmentOf, imagesPack } from '../../../packs/images/pack.ts';
import { refuseIfMoved } from '../../platform/contract/edits.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { type Checked, serve } from '../../platform/doors/serve.ts';
import type { Feature } from '../../platform/feature.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Servers } from '../servers/api.ts';
import type { ImageSettings } from './contract/images.ts';
import { imageRoutes } from './contract/routes.ts';
import { HermesKey } from './hermes-key.ts';

type Change = Checked<typeof imageRoutes.change>;

const openAi = { address: 'https://api.openai.com/v1', model: 'gpt-image-2' };

export function createFeature(platform: Platform<'vault' | 'hermes'>, { servers }: { servers: Servers }): Feature {
  const { setting, changes, vault, hermes } = platform;
  const savedKey = vault.slot<string>('images/key');
  const provider = setting('images', openAi);
  const usesHermes = setting('images.hermes-key', false);
  const borrowed = new HermesKey({ changes }, () => hermes.processes, usesHermes.get);
  const keyInUse = (): string | undefined => (usesHermes.get() ? borrowed.get() : savedKey.get());
  const shown = (): ImageSettings => ({
    hasKey: savedKey.get() !== undefined,
    hermesKey: usesHermes.get() || (borrowed.isOnOffer ? false : undefined),
    ...provider.get(),
  });

  async function change({ body }: Change): Promise<ImageSettings> {
    const before = shown();
    const { key, hermesKey, seen, address = before.address, model = before.model } = body;
    refuseIfMoved(seen, { ...before });
    if (address !== before.address && before.hasKey && key === undefined) {
      const message = 'A saved key is never sent to another address. Give the key again with the new one.';
      throw new Refusal('invalid_request', message, { fields: [{ pointer: '/key', keyword: 'required', message }] });
    }
    if (hermesKey && !(await borrowed.read())) {
      throw new Refusal(
        'conflict',
        'No running Hermes of this profile has an OPENAI_API_KEY. Set it, and start Hermes.',
      );
    }
    try {
      // The profile's key follows neither a new address nor a key of the owner's own.
      if (hermesKey === false || key !== undefined || address !== before.address) await usesHermes.set(false);
      // The old key goes first, so that no run, and no crash, pairs it with the new address.
      if (key !== undefined) savedKey.set(undefined);
      await provider.set({ address, model });
      if (key) savedKey.set(key);
      if (hermesKey) await usesHermes.set(true);
    } finally {
      await borrowed.refresh();
    }
    return shown();
  }

  /** Only turning images off does not. */
  function loosens({ body: { seen: _seen, key, hermesKey, ...provider } }: Change): boolean {
    // Without the profile's key, a saved one comes into use.
    const fallsBack = hermesKey === false && key === undefined && usesHermes.get() && shown().hasKey;
    return Boolean(key || hermesKey) || fallsBack || Object.keys(provider).length > 0;
  }

  const inTurn = pLimit(1);
  changes.on('images', () => changes.emit('packs'));
  servers.setUpPack(imagesPack.name, {
    env() {
      const key = keyInUse();
      return key ? environmentOf({ key, ...provider.get() }) : {};
    },
    missingSetup: () =>
      keyInUse()
        ? undefined
        : usesHermes.get()
          ? "Images use the Hermes profile's key, and need Hermes running."
          : imagesPack.missingSetup?.(),
  });
  return {
    ownerRoutes(app) {
      serve(app, imageRoutes.settings, shown);
      serve(app, imageRoutes.change, (checked) => inTurn(change, checked), { loosens });
    },
  };
}
