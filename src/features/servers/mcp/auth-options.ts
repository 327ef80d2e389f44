import {
  ClientCredentialsProvider,
  CrossAppAccessProvider,
  type OAuthClientProvider,
  PrivateKeyJwtProvider,
  requestJwtAuthorizationGrant,
} from '@modelcontextprotocol/client';
import type { OAuthSettings, UrlLaunch } from '../launch.ts';
import type { SignIn } from './oauth.ts';

/** How an HTTP transport signs in. `exchange` trades a browser's callback for tokens. */
export function authOptions(
  launch: UrlLaunch,
  signIn: SignIn | undefined,
  exchange: (callback: URLSearchParams) => Promise<void>,
): { authProvider?: OAuthClientProvider; skipIssuerMetadataValidation?: boolean } {
  if (Object.keys(launch.headers).some((name) => name.toLowerCase() === 'authorization')) return {};
  if (launch.oauth?.unattended) return { authProvider: unattendedProvider(launch.oauth, launch.oauth.unattended) };
  // This provider checks the issuer itself, as the SDK's check also turns away servers of protocol 2025-03-26.
  return { authProvider: signIn?.provider(launch, exchange), skipIssuerMetadataValidation: true };
}

function unattendedProvider(
  { clientId = '', clientSecret = '', scope }: OAuthSettings,
  { issuer, privateKey, algorithm = 'ES256', identityProvider }: NonNullable<OAuthSettings['unattended']>,
): OAuthClientProvider {
  const client = { clientId, clientSecret, scope, expectedIssuer: issuer };
  if (privateKey) return new PrivateKeyJwtProvider({ ...client, privateKey, algorithm });
  if (!identityProvider) return new ClientCredentialsProvider(client);
  return new CrossAppAccessProvider({
    ...client,
    async assertion({ authorizationServerUrl: audience, resourceUrl: resource, scope, fetchFn }) {
      return (await requestJwtAuthorizationGrant({ ...identityProvider, audience, resource, scope, fetchFn }))
        .jwtAuthGrant;
    },
  });
}
