import type { Reach } from '../../features/reach/service.ts';

type Address = Pick<Reach, 'status' | 'setNeeded'>;

/** Gives each user of the public address its own `setNeeded`. The address stays up while any of them needs it. */
export function shareAddress(reach: Address): () => Address {
  const needing = new Set<Address>();
  return () => {
    const user: Address = {
      status: reach.status,
      setNeeded(needed) {
        if (needed === needing.has(user)) return;
        if (needed) needing.add(user);
        else needing.delete(user);
        reach.setNeeded(needing.size > 0);
      },
    };
    return user;
  };
}
