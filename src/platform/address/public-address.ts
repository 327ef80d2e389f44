import type { ReachStatus } from './contract/reach.ts';

/** Whatever makes this computer reachable. It announces each change of status under the topic `reach`. */
export interface AddressProvider {
  status(): ReachStatus;
  /** Whether anything needs the address now. Safe to repeat. */
  setNeeded(needed: boolean): void;
  /** Asked at each guest's request. */
  allowsHost(host: string): boolean;
  /** Whether a page of this other origin may call a link's API: the owner's relay. */
  allowsOrigin(origin: string): boolean;
}

/** One user's hold on the public address, which stays up while any of them needs it. */
export interface PublicAddress extends Pick<AddressProvider, 'status' | 'setNeeded'> {
  provide(provider: AddressProvider): void;
}

export interface SharedAddress extends Pick<AddressProvider, 'allowsHost' | 'allowsOrigin'> {
  newUser(): PublicAddress;
}

export const idleStatus: ReachStatus = { via: 'tunnel', state: 'idle', stableLinks: false, stableApi: false };

/** `loadProvider` is called when the address is needed and nothing provides it yet. */
export function shareAddress(loadProvider: () => void): SharedAddress {
  const needing = new Set<PublicAddress>();
  let provider: AddressProvider | undefined;
  return {
    allowsHost: (host) => provider?.allowsHost(host) ?? false,
    allowsOrigin: (origin) => provider?.allowsOrigin(origin) ?? false,
    newUser() {
      const user: PublicAddress = {
        status: () => provider?.status() ?? idleStatus,
        setNeeded(needed) {
          if (needed === needing.has(user)) return;
          if (needed) needing.add(user);
          else needing.delete(user);
          if (provider) provider.setNeeded(needing.size > 0);
          else if (needed) loadProvider();
        },
        provide(given) {
          provider = given;
          provider.setNeeded(needing.size > 0);
        },
      };
      return user;
    },
  };
}
