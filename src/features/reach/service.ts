import type { FastifyInstance } from 'fastify';
import type { ReachChoice, ReachSettings, ReachStatus } from '../../platform/address/contract/reach.ts';
import { idleStatus } from '../../platform/address/public-address.ts';
import { type Parts, refuseIfMoved } from '../../platform/contract/edits.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { unsignedFlag } from '../../platform/doors/loosening.ts';
import { serve } from '../../platform/doors/serve.ts';
import type { Feature } from '../../platform/feature.ts';
import type { Platform } from '../../platform/platform.ts';
import { canonicalJson, newId } from '../../platform/system/keys.ts';
import { choiceByFlags, describeChoice, withOrigins } from './choice.ts';
import { reachRoutes } from './contract/routes.ts';
import type { Ingress, IngressContext } from './ingress.ts';
import { ownOriginIngress } from './own-origin.ts';
import { findingsOf } from './problems.ts';
import { relayIngress } from './relay/ingress.ts';
import { funnelIngress } from './tailscale/ingress.ts';
import { tunnelIngress } from './tunnel/ingress.ts';

export function createFeature(platform: Platform<'address' | 'passkeys' | 'options'>): Feature {
  const { options, passkeys } = platform;
  const flags = choiceByFlags(options);
  const saved = platform.setting<ReachChoice>('reach.choice', { via: 'tunnel' });
  // What a flag last chose, until the owner chooses in the console.
  const flagged = platform.setting<string | null>('reach.flagged', null);
  const context: IngressContext = {
    platform,
    guestOrigin: '',
    instance: newId(),
    cloudflared: options.cloudflared || undefined,
    onChange,
  };
  let ingress: Ingress | undefined;
  let needed = false;
  let announced = '';
  let isDown = false;
  let publicHost: string | undefined;
  let switching: Promise<unknown> = Promise.resolve();

  const choice = (): ReachChoice => flags?.choice ?? saved.get();
  const status = (): ReachStatus => ingress?.status() ?? idleStatus;

  function onChange(): void {
    const origin = ingress?.origin();
    publicHost = origin && new URL(origin).host;
    const now = status();
    if (canonicalJson(now) === announced) return;
    announced = canonicalJson(now);
    if (now.problem?.retryAt) platform.log.warn({ via: now.via, code: now.problem.code }, now.problem.message);
    platform.changes.emit('reach');
    if (now.state === 'unreachable' && !isDown) {
      platform.notices.emit('notice', { kind: 'unreachable', text: 'Guests elsewhere cannot reach your links.' });
    }
    // Each new attempt opens first, which is no news.
    if (now.state !== 'opening') isDown = now.state === 'unreachable';
  }

  /** A key that was saved for one relay is never offered to another. */
  function savedKeyFor(url: string): string | undefined {
    const kept = saved.get();
    return kept.via === 'relay' && kept.url === url ? kept.key : undefined;
  }

  function relayKeyFor(url: string): string | undefined {
    const [fromEnvironment, fromConsole] = [process.env.SHARELET_RELAY_KEY?.trim(), savedKeyFor(url)];
    return flags ? fromEnvironment || fromConsole : fromConsole || fromEnvironment;
  }

  function open(chosen: ReachChoice): Ingress {
    if (chosen.via === 'origin') ingress = ownOriginIngress(context, chosen.origin);
    else if (chosen.via === 'relay') ingress = relayIngress(context, chosen.url, relayKeyFor(chosen.url));
    else ingress = chosen.via === 'tailscale' ? funnelIngress(context) : tunnelIngress(context);
    ingress.setNeeded(needed);
    onChange();
    return ingress;
  }

  function recordChoice(chosen: ReachChoice): void {
    platform.ledger.record({ event: 'address.chosen', actor: 'owner', subject: describeChoice(chosen) });
  }

  function choiceWithoutKey(): ReachChoice {
    const chosen = choice();
    return chosen.via === 'relay' ? { via: 'relay', url: chosen.url } : chosen;
  }

  async function choose(chosen: ReachChoice, seen: Parts | undefined): Promise<void> {
    refuseIfMoved(seen, { choice: choiceWithoutKey() });
    if (chosen.via === 'relay') chosen.key ||= savedKeyFor(chosen.url);
    // Choosing the same again must not throw away a temporary address.
    if (canonicalJson(chosen) === canonicalJson(saved.get())) return ingress?.retry();
    await platform.store.write(() => {
      saved.setInWrite(chosen);
      flagged.setInWrite(null);
      recordChoice(chosen);
    });
    await ingress?.stop();
    await open(chosen).retry();
    platform.changes.emit('reach');
  }

  async function settings(): Promise<ReachSettings> {
    const { findTailscale } = await import('./tailscale/program.ts');
    const chosen = choiceWithoutKey();
    return {
      choice: chosen,
      fixedBy: flags?.fixedBy,
      hasRelayKey: Boolean(relayKeyFor(chosen.via === 'relay' ? chosen.url : '')),
      tailscaleInstalled: Boolean(await findTailscale()),
      guestOrigin: context.guestOrigin,
    };
  }

  function ownerRoutes(app: FastifyInstance): void {
    serve(app, reachRoutes.status, status);
    serve(app, reachRoutes.settings, settings);
    serve(app, reachRoutes.choose, async ({ body: { seen, ...typed } }) => {
      if (flags)
        throw new Refusal('conflict', `Sharelet was started with ${flags.fixedBy}, which decides until it stops.`);
      const chosen = withOrigins(typed);
      const done = switching.then(() => choose(chosen, seen));
      switching = done.catch(() => {});
      await done;
      return settings();
    });
    serve(app, reachRoutes.retry, async () => {
      await ingress?.retry();
      return status();
    });
  }

  platform.address.provide({
    status,
    setNeeded(nowNeeded) {
      needed = nowNeeded;
      ingress?.setNeeded(needed);
    },
    allowsHost: (host) => host === publicHost || host.toLowerCase().replace(/:443$/, '') === publicHost,
    allowsOrigin: (origin) => origin === ingress?.pageOrigin,
  });

  return {
    async prepare() {
      if (!flags) return;
      const given = describeChoice(flags.choice);
      if (given === describeChoice(saved.get()) || given === flagged.get()) return;
      if (passkeys.needsSignature())
        throw unsignedFlag(`This ${flags.fixedBy}`, "choose that public address in the console's Settings");
      await platform.store.write(() => {
        flagged.setInWrite(given);
        recordChoice(flags.choice);
      });
    },
    ownerRoutes,
    findings: () => findingsOf(status()),
    guestRoutes(app, door) {
      if (door !== 'public') return;
      serve(app, reachRoutes.health, (_checked, reply) =>
        reply.header('sharelet-instance', context.instance).send({ ok: true }),
      );
    },
    start(origins) {
      context.guestOrigin = origins.guest;
      open(choice());
    },
    async stop() {
      await switching;
      const last = ingress;
      ingress = undefined;
      await last?.stop();
    },
  };
}
