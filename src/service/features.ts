import { pdfPack } from '../../packs/pdf/pack.ts';
import { textPack } from '../../packs/text/pack.ts';
import { createAgents } from '../agents/index.ts';
import { createApprovals } from '../approvals/index.ts';
import { createAudit } from '../audit/index.ts';
import { createBell } from '../bell/index.ts';
import type { Core } from '../core/core.ts';
import type { Feature } from '../core/feature.ts';
import type { Migration } from '../core/store.ts';
import { createGate } from '../gate/index.ts';
import { createGhost } from '../ghost/index.ts';
import { createHermes, type Hermes } from '../hermes/index.ts';
import { createImages } from '../images/index.ts';
import { createOverview } from '../overview/index.ts';
import { createPasskeys } from '../passkeys/index.ts';
import { createReach } from '../reach/index.ts';
import { createSecrets } from '../secrets/index.ts';
import { createShare, requestedReach, shareMigrations } from '../share/index.ts';
import { createTabs } from '../tabs/index.ts';
import { createTools, toolsMigrations } from '../tools/index.ts';
import { createPassThrough } from '../tools/pass-through.ts';
import type { PublicNames } from './guest-door.ts';
import type { ServiceOptions } from './options.ts';
import { shareAddress } from './shared-address.ts';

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
