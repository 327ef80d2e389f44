import { cpSync } from 'node:fs';
import { join } from 'node:path';

/** Puts the stand-in plugin in a profile, and returns its grant as the Python Sharelet's manual writes it. */
export function addWeather(home) {
  const folder = join(home, 'plugins/weather');
  cpSync(join(import.meta.dirname, 'weather_stand_in'), folder, { recursive: true });
  return {
    plugin: 'weather',
    tool: 'wx_global',
    toolset: 'weather',
    source_dir: folder,
    presentation: 'weather',
    bounds: { lat: { minimum: -90, maximum: 90 }, lon: { minimum: -180, maximum: 180 } },
  };
}

export const launchOf = ([command, ...args]) => ({ command, args });
