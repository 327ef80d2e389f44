import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';
import { expect } from 'vitest';
import { desktop } from './browser.ts';
import { root, tempFolder } from './service.ts';

const PAGE = `<!doctype html><html lang="en"><title>Hermes</title><style>
  :root { color-scheme: light dark; --ui-text-tertiary: light-dark(#595959, #b0b0b0); font-family: system-ui }
  body { margin: 0; background: Canvas } button { min-height: 28px } #app { display: grid; grid-template-columns: 1fr 300px }
  nav { grid-column: 1 / -1; display: flex; gap: 8px; padding: 8px } aside { border-left: 1px solid #8886 }
</style><div id="app"></div>`;

async function bundleApp() {
  const entry = join(tempFolder(), 'app.js');
  const plugin = JSON.stringify(join(root, 'dist/desktop/plugin.js'));
  writeFileSync(
    entry,
    `import plugin from ${plugin}; import { startApp } from '@hermes/plugin-sdk'; startApp(plugin);`,
  );
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'error',
    define: { 'process.env.NODE_ENV': '"production"' },
    resolve: { alias: { '@hermes/plugin-sdk': join(import.meta.dirname, 'stand-ins/desktop-sdk.js') } },
    build: { write: false, minify: false, lib: { entry, formats: ['iife'], name: 'app' } },
  });
  return output[0].code;
}

/**
 * The built `plugin.js` in Chromium, with real React inside a stand-in for Hermes Desktop.
 * `backend` is what `hermes.serve()` gives. Palette entries are buttons in `nav`, and the pane is `aside`.
 */
export async function openDesktop(browser, backend, { locale = 'en', ...options } = {}) {
  const page = await (await browser.newContext({ ...desktop, ...options })).newPage();
  page.on('pageerror', (error) => expect.fail(`The desktop plugin threw: ${error.stack}`));
  await page.exposeFunction('backend', async (path, { method, body }, profile) => {
    const response = await backend.request(path, { method, body, profile });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return response.json();
  });
  await page.setContent(PAGE);
  await page.addScriptTag({ content: `globalThis.startLocale = '${locale}';\n${await bundleApp()}` });
  return {
    page,
    pane: page.locator('aside'),
    chooseLocale: (tag) => page.evaluate((chosen) => globalThis.chooseLocale(chosen), tag),
    chooseProfile: (name) => page.evaluate((chosen) => globalThis.chooseProfile(chosen), name),
  };
}
