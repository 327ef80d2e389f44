import { type Ingress, type IngressContext, statusOf } from './ingress.ts';
import { probe } from './probe.ts';
import { problem } from './problems.ts';
import type { Reachability } from './reconnect.ts';

/**
 * An address that the owner forwards to the guest port. It is checked only on request, as many
 * routers cannot reach their own public address from inside.
 */
export function ownOriginIngress({ instance, onChange }: IngressContext, origin: string): Ingress {
  let checked: Reachability | undefined;
  return {
    status: () =>
      checked
        ? statusOf('origin', checked)
        : { ...statusOf('origin', { state: 'reachable', origin }), unchecked: true },
    origin: () => origin,
    setNeeded() {},
    async retry() {
      const failure = await probe(origin, instance);
      checked = failure
        ? { state: 'unreachable', origin, problem: problem('not_answering', failure.detail) }
        : { state: 'reachable', origin };
      onChange();
    },
    stop() {},
  };
}
