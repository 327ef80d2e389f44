import { shareAddress } from './address/public-address.ts';
import { createAgents } from './agents/service.ts';
import { approvalsIn } from './approvals/requests.ts';
import { createApprovals } from './approvals/service.ts';
import { createAgentTools } from './calls/agent-tools.ts';
import { Pipeline } from './calls/pipeline.ts';
import { type Core, openCore } from './core.ts';
import type { FeatureDefinition } from './definition.ts';
import { agentEntrance } from './doors/agent-door.ts';
import { createDoors, type Doors } from './doors/doors.ts';
import { ownerEntrance } from './doors/owner-door.ts';
import { OwnerEntry } from './doors/owner-entry.ts';
import type { ServiceRecord } from './doors/service-record.ts';
import type { Feature, Origins } from './feature.ts';
import { Features, stopEach } from './features.ts';
import { createBridge } from './hermes/bridge.ts';
import { createLedger } from './ledger/service.ts';
import type { ServiceOptions } from './options.ts';
import { createOverview } from './overview/service.ts';
import { createPasskeys } from './passkeys/service.ts';
import type { Abilities, Basics } from './platform.ts';
import { newKey } from './system/keys.ts';
import { openVault } from './vault/open.ts';

/** The whole service, short of its ports. */
export interface Assembly {
  core: Core;
  /** The platform's own routes. */
  own: Feature[];
  features: Features;
  doors: Doors;
  entry: OwnerEntry;
  /** Where each door is, and its key. `start` fills in the origins. */
  records: Record<'owner' | 'agent', ServiceRecord>;
  /** Resolves when the owner asks for the service to stop, or its work is over. */
  stopRequested: Promise<void>;
  /** Loads the features that are in use. Await it before any request is taken. */
  prepare(): Promise<void>;
  start(origins: Origins): void;
  stop(): Promise<void>;
}

export function assemble(definitions: readonly FeatureDefinition[], options: ServiceOptions): Assembly {
  const core = openCore(options.dataDir, definitions);
  try {
    return assembleOn(core, definitions, options);
  } catch (error) {
    core.close();
    throw error;
  }
}

function assembleOn(core: Core, definitions: readonly FeatureDefinition[], options: ServiceOptions): Assembly {
  const basics = basicsOf(core);
  const features = new Features(
    definitions,
    async ({ name, slotPrefix = name, uses = [] }) => {
      if (uses.includes('vault') || uses.includes('secretStore')) await vault.loadMasker();
      const all: Abilities = { ...abilities, address: address.newUser(), vault: vault.vaultFor(slotPrefix) };
      return { ...basics, ...Object.fromEntries(uses.map((name) => [name, all[name]])) };
    },
    core.log,
  );
  const entry = new OwnerEntry(core.paths);
  const address = shareAddress(() =>
    features.loadFor('address').catch((err) => core.log.error({ err }, 'the public address did not load')),
  );
  const vault = openVault(core);
  const passkeys = createPasskeys(core, address.newUser());
  const agents = createAgents(
    core,
    definitions.flatMap(({ toolGroup }) => toolGroup ?? []),
  );
  const pipeline = new Pipeline(core, features, vault.secretStore.secrets);
  const tools = createAgentTools(core, features, pipeline, agents.isOff);
  const bridge = createBridge(core, features, { startedFor: options.forHermes, isOff: agents.isOff, pipeline, tools });
  const overview = createOverview(core, features, [passkeys]);
  const abilities: Omit<Abilities, 'address' | 'vault'> = {
    approvals: approvalsIn(core),
    secretStore: vault.secretStore,
    hermes: bridge.profile,
    calls: tools.calls,
    passkeys: { needsSignature: passkeys.needsSignature, phoneAddressOf: passkeys.phoneAddressOf },
    overview: {
      loans: overview.allLoans,
      waiting: () => core.inbox.pending().map(({ title }) => title),
      entryFile: entry.file,
    },
    options,
  };

  const origins: Origins = { console: '', guest: '', local: '' };
  const newRecord = (): ServiceRecord => ({ pid: process.pid, origins, key: newKey() });
  const records = { owner: newRecord(), agent: newRecord() };
  let requestStop = (): void => {};
  const stopRequested = new Promise<void>((resolve) => {
    requestStop = resolve;
    void bridge.finished?.then(resolve);
  });
  const owner = { core, entry, record: records.owner, guardLoosening: passkeys.guardLoosening };
  const agent = { core, record: records.agent, onRequest: bridge.keepAlive };
  const own: Feature[] = [
    agentEntrance(agent, tools),
    ownerEntrance(owner, requestStop),
    agents,
    overview,
    createApprovals(core),
    passkeys,
    createLedger(core, passkeys.signatureCheck),
    bridge,
  ];
  const doors = createDoors({ owner, agent, names: address, tools, own, features });
  passOnNotices(core, features);

  return {
    core,
    own,
    features,
    doors,
    entry,
    records,
    stopRequested,
    async prepare() {
      const stored = { ...basics, options, hasSecrets: vault.secretStore.secrets.all().length > 0 };
      if (stored.hasSecrets) await vault.loadMasker();
      // A request that waits can be approved at any time, which takes the feature that filed it.
      const isWaiting = core.inbox.pending().length > 0;
      await features.loadWhere(({ isInUse, uses }) => isInUse?.(stored) || (isWaiting && uses?.includes('approvals')));
      for (const part of own) await part.prepare?.();
    },
    start(given) {
      Object.assign(origins, given);
      core.reserve.start();
      features.start(origins);
      for (const part of own) part.start?.(origins);
    },
    async stop() {
      // What the stop itself breaks, such as the public address, is no news.
      core.notices.removeAllListeners();
      await stopEach(own, core.log);
      await features.stop();
      await doors.close();
      await core.reserve.stop();
      await core.store.drain();
      core.close();
    },
  };
}

function basicsOf(core: Core): Basics {
  const { paths, store, setting, changes, log, sign, ledger, notices, agents, agentProcesses, pause } = core;
  return {
    ...{ paths, store, setting, changes, log, sign, notices },
    ledger: { record: ledger.record },
    agents: {
      list: () => agents.list(),
      isRevoked: (id) => agents.isRevoked(id),
      named: (name) => agents.named(name),
      behind: (...given) => agentProcesses.behind(...given),
    },
    pause: { isOn: pause.isOn, refuseIfOn: pause.refuseIfOn, turnOn: (actor) => pause.set(true, actor) },
  };
}

/** Notices go, in the order in which they were raised, to the features that take them. The first one loads those. */
function passOnNotices({ notices, log }: Core, features: Features): void {
  let passed = Promise.resolve();
  notices.on('notice', (notice) => {
    passed = passed
      .then(async () => {
        await features.loadFor('notices');
        for (const feature of features.loaded()) feature.onNotice?.(notice);
      })
      .catch((err) => log.error({ err }, 'a notice was not passed on'));
  });
}
