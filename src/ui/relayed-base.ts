import { type AddressReply, hostOffline } from '../platform/address/contract/relay.ts';

/** Asks the relay that served this page where a host answers: through the relay itself, or at its tunnel. */
export async function relayedBase(hostId: string): Promise<string> {
  const pageBase = `${location.origin}/h/${hostId}`;
  const [response, { addressStatement, isSignedBy }] = await Promise.all([
    fetch(`${pageBase}/address`, { signal: AbortSignal.timeout(15_000) }),
    import('../platform/address/contract/host-key.ts'),
  ]);
  if (!response.ok) throw hostOffline();
  const reply: AddressReply = await response.json();
  if ('carried' in reply) return pageBase;
  // The token goes only where the host's own key has said.
  if (!(await isSignedBy(hostId, addressStatement(location.origin, reply.origin), reply))) throw hostOffline();
  return `${reply.origin}/s`;
}
