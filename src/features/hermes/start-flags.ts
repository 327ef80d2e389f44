import { rememberedHome } from '../../platform/hermes/manifest.ts';
import type { Paths } from '../../platform/system/paths.ts';

/** The settings of the profile that this data folder serves. Without one, no YAML parser is loaded. */
export async function startFlagsIn(paths: Paths, home = rememberedHome(paths)): Promise<object> {
  return home ? (await import('./settings.ts')).startFlagsOf(home) : {};
}
