import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import { ExpiringMap } from '../../../platform/system/expiring-map.ts';
import { newKey, sameKey } from '../../../platform/system/keys.ts';
import type { VaultSlot } from '../../../platform/vault/types.ts';
import { type UrlLaunch, urlProblem } from '../launch.ts';

const PENDING_SECONDS = 60 * 60;

export interface SavedSignIn {
  /** Tokens are sent to this address alone. */
  url: string;
  client?: StoredOAuthClientInformation;
  /** The callback that `client` was registered with. */
  callback?: string;
  tokens?: StoredOAuthTokens;
}

interface Pending {
  address: string;
  state: string;
  exchange(callback: URLSearchParams): Promise<void>;
}

/** One server's OAuth sign-in. The SDK runs the protocol; this keeps what it learns and checks `state`. */
export class SignIn {
  /** Holds one sign-in at most. */
  readonly #pending = new ExpiringMap<Pending>(PENDING_SECONDS);

  constructor(
    private readonly saved: VaultSlot<SavedSignIn>,
    private readonly callbackUrl: () => string,
  ) {}

  get hasTokens(): boolean {
    return this.saved.get()?.tokens !== undefined;
  }

  /** Whether a provider has been asked before, and has given no tokens. */
  get isUnfinished(): boolean {
    return this.saved.get() !== undefined && !this.hasTokens;
  }

  /** Where the owner must go to sign in. */
  get address(): string | undefined {
    return this.#pending.get('sign-in')?.address;
  }

  awaits(state: string): boolean {
    const pending = this.#pending.get('sign-in');
    return pending !== undefined && sameKey(state, pending.state);
  }

  async finish(callback: URLSearchParams): Promise<void> {
    await this.#pending.take('sign-in')?.exchange(callback);
  }

  signOut(): void {
    this.#pending.take('sign-in');
    this.saved.set(undefined);
  }

  /** For one connection. `exchange` trades the callback's code for tokens. */
  provider({ url, oauth = {} }: UrlLaunch, exchange: Pending['exchange']): OAuthClientProvider {
    const read = (): SavedSignIn => (this.saved.get()?.url === url ? (this.saved.get() as SavedSignIn) : { url });
    const save = (change: Partial<SavedSignIn>): void => this.saved.set({ ...read(), ...change });
    const callback = this.callbackUrl();
    const given = oauth.clientId ? { client_id: oauth.clientId, client_secret: oauth.clientSecret } : undefined;
    let discovery: OAuthDiscoveryState | undefined;
    let verifier = '';
    return {
      redirectUrl: callback,
      clientMetadataUrl: oauth.clientMetadataUrl,
      clientMetadata: {
        client_name: 'Sharelet',
        redirect_uris: [callback],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: oauth.clientSecret ? undefined : 'none',
        scope: oauth.scope,
      },
      state: newKey,
      clientInformation(asked) {
        const { client, tokens, callback: registered } = read();
        if (given) {
          const first = client?.client_id === given.client_id ? client.issuer : undefined;
          // The server picks the provider, and the SDK would register afresh there and so lose the first one's name.
          if (first && asked && first !== asked.issuer) throw providerChanged(first, asked.issuer);
          return { ...given, issuer: first };
        }
        // When the console has moved to another port, the old registration can still refresh but not sign in.
        return registered === callback || tokens?.refresh_token ? client : undefined;
      },
      saveClientInformation: (client) =>
        save({ client: given ? { ...client, client_secret: undefined } : client, callback }),
      tokens: () => read().tokens,
      saveTokens: (tokens) => save({ tokens }),
      saveCodeVerifier(value) {
        verifier = value;
      },
      codeVerifier: () => verifier,
      saveDiscoveryState(value) {
        checkIssuer(value, url);
        discovery = value;
      },
      discoveryState: () => discovery,
      invalidateCredentials(scope) {
        if (!given && (scope === 'all' || scope === 'client')) save({ client: undefined });
        if (scope === 'all' || scope === 'tokens') save({ tokens: undefined });
        if (scope === 'all' || scope === 'discovery') discovery = undefined;
      },
      redirectToAuthorization: (address) => {
        const problem = urlProblem(address.href);
        if (problem) throw new Error(`The server's sign-in page is refused. ${problem}`);
        const state = address.searchParams.get('state') ?? newKey();
        this.#pending.set('sign-in', { address: address.href, state, exchange });
      },
    };
  }
}

function providerChanged(first: string, now: string): Error {
  const remedy =
    'If you trust it with your client\'s secret, run "sharelet servers sign-out" or remove the server and add it again.';
  return new Error(`The server now names another sign-in provider, ${now}, in place of ${first}. ${remedy}`);
}

/**
 * A provider's metadata must name the provider that was asked (RFC 8414). The one exception is a server
 * of protocol 2025-03-26, which names no provider and may keep its own under a path of its origin.
 */
function checkIssuer(discovery: OAuthDiscoveryState, serverUrl: string): void {
  const { authorizationServerUrl: asked, authorizationServerMetadata: metadata, resourceMetadata } = discovery;
  if (!metadata || metadata.issuer === asked || `${metadata.issuer}/` === asked) return;
  const { origin } = new URL(serverUrl);
  if (!resourceMetadata && asked === `${origin}/` && metadata.issuer.startsWith(asked)) return;
  throw new Error(`The sign-in provider at ${asked} claims to be ${metadata.issuer}.`);
}
