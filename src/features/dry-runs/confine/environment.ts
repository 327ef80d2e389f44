import { proxyVariables } from '../../../platform/sandbox/proxy.ts';
import { mentionsCredential } from '../../../platform/vault/credential-names.ts';

/** In a web address, a user name alone is commonly a token. */
const passwordInAddress = /:\/\/[^/\s@]*:[^/\s@]+@|https?:\/\/[^/\s@]+@/;
/** These carry authorization headers, and git refuses to start if only some of them are left out. */
const gitSettings = /^GIT_CONFIG_(COUNT|PARAMETERS|(KEY|VALUE)_\d+)$/;
/** These lead to things that are out of reach inside. */
const hostOnly = /^(SHARELET_.*|.*_PROXY|DBUS_SESSION_BUS_ADDRESS|DISPLAY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|TMP|TEMP)$/i;

export interface EnvironmentOptions {
  temp: string;
  proxyPort: number;
  /** Where the home folder cannot be written, caches move to the temp folder. */
  isHomeWritable: boolean;
  /** Takes the place of the user's, where that cannot be read. */
  gitSettings?: string;
}

/** Leaves out whatever looks like a key, unless the owner has allowed it by name. */
export function withoutKeys(env: NodeJS.ProcessEnv, allowed: string[]): Record<string, string> {
  const kept = Object.entries(env).filter(
    ([name, value = '']) =>
      allowed.includes(name) || !(isKey(name, value) || gitSettings.test(name) || hostOnly.test(name)),
  );
  return Object.fromEntries(kept) as Record<string, string>;
}

function isKey(name: string, value: string): boolean {
  // As a variable, `PWD` is the shell's folder. In a connection string it is a password.
  return (name !== 'PWD' && mentionsCredential(name)) || passwordInAddress.test(value);
}

/** The variables that a dry run sets for its commands. */
export function environmentInside(options: EnvironmentOptions): Record<string, string> {
  const { temp, proxyPort, isHomeWritable } = options;
  return {
    SHARELET_DRY_RUN: '1',
    TMPDIR: temp,
    // The folder is a mount, at which git would stop looking for a repository above it.
    GIT_DISCOVERY_ACROSS_FILESYSTEM: '1',
    ...proxyVariables(proxyPort, 'localhost,127.0.0.1,::1'),
    ...(options.gitSettings && { GIT_CONFIG_GLOBAL: options.gitSettings }),
    ...(!isHomeWritable && { XDG_CACHE_HOME: `${temp}/.cache`, npm_config_cache: `${temp}/.npm` }),
  };
}
