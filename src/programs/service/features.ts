import { pdfPack } from '../../../packs/pdf/pack.ts';
import { textPack } from '../../../packs/text/pack.ts';
import { createAgents } from '../../platform/agents/service.ts';
import { createApprovals } from '../../platform/approvals/service.ts';
import { createAudit } from '../../platform/ledger/service.ts';
import { createBell } from '../../features/bell/service.ts';
import type { Core } from '../../platform/core.ts';
import type { Feature } from '../../platform/feature.ts';
import type { Migration } from '../../platform/store/store.ts';
import { createGate } from '../../features/gate/service.ts';
import { createGhost } from '../../features/dry-runs/service.ts';
import { createHermes, type Hermes } from '../../platform/hermes/bridge.ts';
import { createImages } from '../../features/images/service.ts';
import { createOverview } from '../../platform/overview/service.ts';
import { createPasskeys } from '../../platform/passkeys/service.ts';
import { createReach } from '../../features/reach/service.ts';
import { createSecrets } from '../../features/secrets/service.ts';
import { createShare, requestedReach, shareMigrations } from '../../features/links/service.ts';
import { createTabs } from '../../features/tabs/service.ts';
import { createTools, toolsMigrations } from '../../features/servers/service.ts';
import { createPassThrough } from '../../features/pass-through/service.ts';
import type { PublicNames } from '../../platform/doors/guest-door.ts';
import type { ServiceOptions } from '../../platform/options.ts';
import { shareAddress } from '../../platform/address/public-address.ts';

export const migrations: Migration[] = [...toolsMigrations, ...shareMigrations];

export interface Assembly {
  features: Feature[];
  names: PublicNames;
  isOff(group: string): boolean;
}

/** The one place where features meet. They start in this order and stop in the reverse. */
export function createFeatures(core: Core, options: ServiceOptions, entryFile: string): Assembly {
  const reach = createReach(core, options, () => passkeys.needsSignature());
  const newAddressUser = shareAddress(reach);
  const secrets = createSecrets(
    core,
    newAddressUser(),
    () => hermes,
    () => passkeys.needsSignature(),
  );
  const images = createImages(core, secrets.slot('images/key'), () => hermes.processes);
  const tools = createTools(core, secrets, [textPack, pdfPack, images.pack], () => hermes);
  const passkeys = createPasskeys(core, newAddressUser(), (approval) => requestedReach(tools.toolbox, approval));
  const share = createShare(core, {
    toolbox: tools.toolbox,
    secrets,
    address: newAddressUser(),
    ceilings: { execution: options.executionLimit, generation: options.generationLimit },
    needsSignature: passkeys.needsSignature,
  });
  const agents = createAgents(core, () => features.flatMap(({ agentTools }) => agentTools?.group ?? []));
  const gate = createGate(core, (agent) => features.flatMap(({ agentTools }) => agentTools?.list(agent) ?? []));
  const bell = createBell(core, passkeys.phoneAddressOf);
  const hermes: Hermes = createHermes(core, {
    entryFile,
    shelves: tools.shelves,
    bell: bell.status,
    startedFor: options.forHermes,
    features: () => features,
    isOff: agents.isOff,
  });
  const features: Feature[] = [
    bell,
    images,
    tools,
    reach,
    share,
    agents,
    createOverview(core, () => features),
    createApprovals(core),
    passkeys,
    createAudit(core, passkeys.signatureCheck),
    gate,
    createGhost(core, secrets, hermes),
    hermes,
    secrets,
    createTabs(core, {
      secrets,
      publicAddress: () => reach.status().linkBase,
      async guardCall(call) {
        for (const feature of features) await feature.guardCall?.(call);
      },
    }),
    createPassThrough(core, tools.toolbox, secrets),
  ];
  return { features, names: reach, isOff: agents.isOff };
}
